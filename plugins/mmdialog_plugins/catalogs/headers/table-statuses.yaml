# What the cells of a status or stock column mean. Case and accents do not matter.

"yes": ["yes", y, "true", t, x, "on", ja, j, wahr, oui, vrai, si, sim, verdadero, vero, waar, tak, ano, да, истина,
  evet, 是, はい, ✓, ✔, ○]
"no": ["no", n, "false", f, "off", none, nein, falsch, non, faux, falso, não, nee, onwaar, nej, nie, ne, нет, ложь,
  hayır, 否, いいえ, ✗, ✘, ×]
offered: [active, published, publish, live, enabled, visible, public, online, listed, approved, released, for sale,
  selling, aktiv, veröffentlicht, sichtbar, включено, habilitado, 판매중, actif, publié, en ligne, activo, publicado,
  attivo, pubblicato, visibile, ativo, actief, gepubliceerd, zichtbaar, aktywny, aktivní, активен, активный,
  опубликован, aktif, yayında, 上架, 已上架, 在售, 正常, 公開, 販売中]
# Such a product is on offer too, but other columns than a status hold these words as well.
no obstacle: [current, on sale, sale, new, used, refurbished, clearance, featured, bestseller, normal, ok, both,
  catalog, search, catalog search, everywhere, neu]
withdrawn: [hors ligne, dado de baja, deshabilitado, eliminado, отключено, 판매중지, draft, archived, archive,
  hidden, discontinued, unpublished, inactive, disabled, deleted, removed, trash, private, pending, pending review,
  in review, rejected, scheduled, unlisted, delisted, retired, withdrawn, recalled, obsolete, expired, ended,
  end of life, eol, offline, blocked, suspended, paused, on hold, coming soon, nowhere, invisible, not visible,
  not visible individually, not active, not published, not for sale, no longer available, entwurf, archiviert,
  versteckt, inaktiv, deaktiviert, gesperrt, gelöscht, eingestellt, brouillon, archivé, masqué, inactif, désactivé,
  arrêté, borrador, archivado, oculto, inactivo, descatalogado, descontinuado, bozza, archiviato, nascosto, inattivo,
  rascunho, inativo, concept, gearchiveerd, verborgen, inactief, szkic, ukryty, nieaktywny, черновик, архив, в архиве,
  скрыт, неактивен, снят с продажи, taslak, pasif, 下架, 已下架, 草稿, 停售, 非公開, 下書き, 廃番, 販売終了]
in stock: [in stock, available, low stock, limited stock, limited availability, limited, few left, last items, preorder,
  pre order, presale, backorder, on backorder, back order, made to order, unlimited, online only, ships, dispatched,
  immediate, immediately, ready to ship, low, high, auf lager, lieferbar, verfügbar, vorrätig, en stock, disponible,
  disponibile, disponível, em estoque, op voorraad, leverbaar, i lager, på lager, dostępny, skladem, в наличии, есть,
  to order, on order, built to order, special order, por pedido, bajo pedido, sobre pedido, a pedido, por encargo,
  preventa, sob encomenda, por encomenda, pré venda, pronta entrega, entrega inmediata, sur commande, précommande,
  auf bestellung, vorbestellung, vorbestellbar, su ordinazione, su ordine, preordine, op bestelling, na zamówienie,
  na objednávku, beställningsvara, ön sipariş, предзаказ, під замовлення, 预售, 予約, 受注生産,
  con stock, hay stock, con existencia, con existencias, en existencia, en inventario, com estoque, com stock, em stock,
  in magazzino, in voorraad, na stanie, na skladě, под заказ, в наявності, stokta, var, 有货, 现货, 在庫あり]
sold out: [out of stock, sold out, sold, oos, out, no stock, not in stock, unavailable, not available, ausverkauft,
  vergriffen, nicht lieferbar, nicht verfügbar, nicht auf lager, nicht vorrätig, épuisé, rupture, rupture de stock,
  en rupture, indisponible, non disponible, agotado, sin stock, no disponible, esaurito, non disponibile, esgotado,
  indisponível, uitverkocht, niet op voorraad, niet leverbaar, slut, udsolgt, utsolgt, niedostępny, brak, vyprodáno,
  není skladem, нет в наличии, распродано, немає в наявності, tükendi, stokta yok, yok, 缺货, 无货, 售罄, 在庫なし, 在庫切れ, 売り切れ,
  品切れ, 품절, vendido, vendu, venduto, verkauft, no hay stock, fuera de stock, sin existencia, sin existencias,
  sem estoque, fora de estoque, sem stock, hors stock]
