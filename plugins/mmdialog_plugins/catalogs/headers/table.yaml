# What the headers of a plain table mean. A column reaches shoppers only if its whole header is found here.
# Case, accents, digits, word order and a plural "s" do not matter. Words combine: "Image URL" is a photo,
# "Brand name" and "Sleeve length" are attributes. A header with any unknown word, such as "Lot size", is unknown.
# A file of your own (`catalog.headers`) has the same form, as in `price: [Cena klubowa]` or `attribute: [Grip]`.

id: [id, sku, code, ref, reference, no, nr, num, number, uid, uuid, pid, uniq id, unique id, sku id, sku code, asin,
  parent asin, isbn, ean, upc, gtin, barcode, mpn, handle, slug, token, part number, part no, stock code, stock no,
  stock number, style code, style no, style number, catalog number, internal reference, default code, external id,
  model number, listing id, nummer, art nr, art no, codigo, referencia, codice, cod, kod, indeks, артикул, код,
  stok kodu, kodu, 编号, 編號, 编码, 货号, 品番, コード, 番号]
title: [title, name, display name, full name, book title, listing title, trade name, nombre comercial, nome comercial,
  nom commercial, titel, bezeichnung, benennung, titre, nom, designation, libelle, intitule, titulo, nombre,
  denominacion, titolo, nome, denominazione, naam, namn, navn, nimi, nazwa, tytuł, nazev, nev, denumire, название,
  наименование, имя, назва, ad, adı, isim, başlık, 名称, 名稱, 品名, 名, 标题, タイトル, 名前, 상품명]
# Alone, one of these is the title or the id. Beside other words, or joined to one, it is ignored.
product: [product, prod, item, article, goods, produkt, artikel, produit, producto, articulo, prodotto, articolo,
  produto, artigo, produktu, tuote, товар, товара, номенклатура, ürün, 商品, 产品, 產品, 製品]
category: [category, categories, subcategory, subcategories, cat, categ, categ id, type, subtype, kind, department,
  dept, genre, subgenre, class, subclass, family, group, subgroup, section, aisle, taxonomy, breadcrumb, bread crumb,
  kategorie, kategorien, unterkategorie, hauptkategorie, oberkategorie, warengruppe, gruppe, typ, categorie, rayon,
  rubro, subrubro, seção, secção, sección, sezione,
  famille, categoria, subcategoria, sottocategoria, tipo, familia, departamento, reparto, categorieen, soort, kategori,
  kategoria, kategorisi, категория, подкатегория, раздел, группа, тип, категорія, 分类, 分類, 类别, 類別, 类目, 品类, 大类, 中类, 小类,
  カテゴリ, カテゴリー, 카테고리]
photo: [image, img, photo, picture, pic, thumbnail, thumb, cover image, featured image, base image, gallery, bild,
  bilder, foto, imagen, imagenes, immagine, immagini, imagem, afbeelding, zdjęcie, zdjęcia, obrazek, kuva, фото,
  изображение, картинка, resim, görsel, 图, 图片, 圖片, 主图, 画像, 写真, 이미지]
link: [link, url, uri, permalink, href, page, page url, web page, website, canonical url, buy link, shop link, lien,
  enlace, collegamento, odkaz, ссылка, bağlantı, 链接, 連結, 网址, リンク]
tags: [tag, keyword, labels, search terms, schlagwörter, schlagworte, stichwörter, mots clés, étiquettes, etiquetas,
  palabras clave, parole chiave, trefwoorden, tagi, теги, метки, ключевые слова, etiketler, 标签, 关键词, タグ]
details: [description, desc, descr, detail, body, summary, about, about this, synopsis, blurb, overview, feature,
  highlights, bullet points, short description, long description, full description, sales description,
  website description, beschreibung, kurzbeschreibung, langbeschreibung, langtext, descriptif, description courte,
  descripcion, descrizione, descricao, omschrijving, beschrijving, beskrivning, beskrivelse, kuvaus, opis, popis,
  leiras, descriere, описание, опис, açıklama, açıklaması, 描述, 简介, 详情, 说明, 説明, 설명]

# Prices, from the one that a shopper most surely pays.
sale price: [sale price, discount price, discounted price, special price, offer price, promo price, promotion price,
  promotional price, deal price, reduced price, clearance price, price after discount, price now, new price,
  online sale price, angebotspreis, aktionspreis, sonderpreis, prix promo, prix soldé, prix réduit, prix remisé,
  precio oferta, precio rebajado, precio con descuento, prezzo scontato, prezzo offerta, preço promocional,
  aanbiedingsprijs, actieprijs, reapris, cena promocyjna, akční cena, цена со скидкой, акционная цена, indirimli fiyat,
  促销价, 折扣价, 特价, 优惠价, セール価格, 特価, 할인가]
selling price: [sell, price out, utpris, selling price, sell price, sales price, final price, current price, our price,
  shop price, store price, web price, online price, customer price, consumer price, public price, shelf price,
  gross price, price incl vat, price inc vat, price including vat, price with vat, price incl tax, price inc tax,
  price including tax, price with tax, price tax included, price tax incl, verkaufspreis, vk, vk preis, vk brutto,
  verkaufspreis brutto, bruttopreis, preis brutto, endpreis, ladenpreis, preis inkl mwst, prix vente, prix ttc,
  prix vente ttc, prix public, pv ttc, tarif public, precio público, precio al público, precio venta, pvp, precio final,
  preço por, venta con iva, vent con iva, precio venta con iva, pvp con iva, preço com iva, prezzo con iva,
  precio con iva, prezzo vendita, prezzo ivato, prezzo al pubblico, preço venda, verkoopprijs, prijs incl btw,
  försäljningspris, salgspris, cena brutto, cena sprzedaży, cena detaliczna, prodejní cena, cena s dph, цена продажи,
  розничная цена, satış fiyatı, 售价, 售價, 销售价, 销售价格, 现价, 零售价, 販売価格, 税込価格, 판매가]
price: [price, price amount, preis, prix, tarif, precio, prezzo, preço, prijs, pris, hinta, cena, ár, preț, τιμή, цена,
  ціна, fiyat, fiyatı, harga, 价格, 價格, 価格, 値段, 가격]
unit price: [unit price, price each, einzelpreis, stückpreis, prix unitaire, precio unitario, prezzo unitario, 单价, 単価]
retail price: [retail price, retail]
list price: [list price, regular price, actual price, original price, initial price, normal price, full price,
  base price, price before discount, before price, strike price, strikethrough price, old price, was price,
  previous price, compare at price, compare price, market price, marked price, mrp, msrp, rrp, srp,
  recommended retail price, suggested retail price, listenpreis, uvp, normalpreis, regulärer preis, streichpreis,
  prix barré, prix normal, prix conseillé, precio normal, precio regular, precio original, precio lista, prezzo listino,
  preço de, precio antes, precio tachado, prezzo barrato, van prijs, statt preis, původní cena, stara cena,
  adviesprijs, cena regularna, старая цена, liste fiyatı, 原价, 定价, 定価, 通常価格]
price before tax: [price excl vat, price ex vat, price excluding vat, price without vat, price excl tax, price ex tax,
  price excluding tax, price tax excluded, price tax excl, vk netto, verkaufspreis netto, prix ht, prix vente ht,
  venta sin iva, vent sin iva, precio venta sin iva, pvp sin iva, preço sem iva, prezzo senza iva,
  precio sin iva, prijs excl btw, cena bez dph, 税抜価格]
# Beside any word for "price", these make it a sale price or a list price.
reduced: [promo, promotion, promoção, promocional, promoción, promozione, promocja, oferta, offerta, aktion, angebot,
  akce, акция, акционная, kampanya]
regular: [regular, normal, normale, original, originale, antigo, antiguo, anterior, ancien, tabela, listino]
discount amount: [discount amount, reduction amount, reduction price, rabattbetrag, montant remise, montant réduction,
  importe descuento, importo sconto]
discount percent: [discount percent, discount percentage, discount pct, discount rate, percent off, reduction percent,
  rabatt percent, rabatt prozent, remise percent, pourcentage réduction, descuento percent, porcentaje descuento,
  sconto percent, desconto percent, korting percent, скидка percent]
discount: [discount, rabatt, remise, réduction, descuento, sconto, desconto, korting, rabat, скидка, indirim, 折扣]
sale starts: [sale start, sale start date, sale from, sale price start, sale price start date, date sale price starts,
  special from date, special price from, special price from date, discount from, discount start, discount start date,
  promo start, promo start date, offer start, offer start date, angebot ab, angebot von, aktion von, aktionsbeginn,
  début promo, inicio oferta]
sale ends: [sale end, sale end date, sale to, sale until, sale price end, sale price end date, date sale price ends,
  special to date, special price to, special price to date, discount to, discount end, discount end date, promo end,
  promo end date, offer end, offer end date, angebot bis, aktion bis, aktionsende, fin promo, fin oferta]
currency: [currency, currency code, price currency, currency symbol, währung, devise, moneda, valuta, moeda, waluta,
  měna, валюта, para birimi, 货币, 币种, 通貨]
currency code: [usd, eur, gbp, chf, cad, aud, nzd, inr, jpy, cny, krw, sek, nok, dkk, pln, czk, huf, ron, rub, uah, try,
  brl, mxn, zar, aed, sar, sgd, hkd, idr, myr, php, thb, vnd, pkr, ngn, kes, egp, kwd]

# What shoppers may ask for.
colour: [colour, color, shade, hue, farbe, farben, couleur, coloris, colore, colori, colores, cor, kleur, färg, farve,
  farge, väri, kolor, barva, szín, culoare, цвет, колір, renk, 颜色, 顏色, 色, カラー, 색상]
size: [size, größe, größen, groesse, taille, pointure, talla, tamaño, taglia, misura, tamanho, maat, storlek, størrelse,
  koko, rozmiar, velikost, méret, mărime, размер, розмір, beden, boyut, 尺码, 尺寸, サイズ, 사이즈]
rating: [rating, star, star rating, average rating, avg rating, customer rating, user rating, overall rating,
  rating rate, review rating, review score, bewertung, note moyenne, valoración, valutazione, avaliação, beoordeling,
  ocena, рейтинг, puan, 评分, 評価]
attribute: [brand, manufacturer, maker, make, designer, model, series, collection, range, line, edition, version,
  variant, variation, variante, variação, material, fabric, composition, ingredient, allergen, pattern, print, finish,
  texture, shape, style, theme, design, fit, cut, gender, sex, age, audience, season, usage, use, occasion, activity,
  sport, climate, room, condition, origin, country of origin, made in, warranty, warranty information, care,
  care instructions, dimension, length, width, height, depth, diameter, thickness, weight, net weight, volume, capacity,
  pack size, power, wattage, voltage, energy class, memory, ram, storage, processor, cpu, gpu, resolution,
  operating system, os, connectivity, compatibility, platform, flavour, flavor, taste, scent, fragrance, roast, diet,
  calories, organic, vegan, vegetarian, gluten free, waterproof, handmade, author, artist, illustrator, publisher,
  director, language, format, binding, pages, page count, num pages, year, publication year, release year, vintage,
  grape, variety, winery, appellation, abv, alcohol, sleeve, neck, neckline, collar, hem, waist, inseam, rise, closure,
  lining, heel, sole, strap, grip, frame, lens, screen, display size, display type, display resolution, battery, metal,
  stone, gemstone, wood, upholstery, marke, hersteller, modell, serie, kollektion, werkstoff, stoff, muster, stil,
  passform, geschlecht, zielgruppe, saison, jahreszeit, anlass, verwendung, zustand, herkunft, herkunftsland, garantie,
  maße, abmessungen, länge, breite, höhe, tiefe, durchmesser, gewicht, inhalt, volumen, leistung, geschmack, zutaten,
  autor, verlag, sprache, jahr, jahrgang, rebsorte, marque, fabricant, modèle, matière, matériau, tissu, motif, coupe,
  sexe, origine, longueur, largeur, hauteur, profondeur, poids, contenance, saveur, parfum, auteur, éditeur, langue,
  année, millésime, cépage, marca, fabricante, modelo, colección, tejido, estampado, estilo, género, sexo, edad,
  temporada, uso, origen, dimensiones, medidas, largo, ancho, alto, altura, presentación, principio activo, peso,
  capacidad, sabor, editorial, idioma, año, produttore, modello, materiale, tessuto, fantasia, stile, genere, stagione,
  dimensioni, lunghezza, larghezza, altezza, gusto, autore, editore, lingua, anno, tecido, estampa, dimensões,
  comprimento, largura, merk, fabrikant, materiaal, patroon, stijl, geslacht, seizoen, afmetingen, lengte, breedte,
  hoogte, smaak, märke, varumärke, mærke, merke, vikt, marka, producent, materiał, wzór, płeć, sezon, wymiary, waga,
  značka, výrobce, hmotnost, бренд, марка, производитель, модель, материал, состав, узор, стиль, пол, возраст, сезон,
  назначение, страна производства, габариты, длина, ширина, высота, вес, объем, вкус, автор, издательство, язык, год,
  malzeme, kumaş, desen, cinsiyet, mevsim, ağırlık, yazar, 品牌, 型号, 材质, 材料, 面料, 图案, 款式, 风格, 性别, 季节, 用途, 产地, 规格, 重量, 容量,
  口味, 作者, 出版社, ブランド, メーカー, 素材, 柄, 性別, 季節, 産地, 寸法, 重さ, 著者, 브랜드, 소재]
# These narrow an attribute down, as in "Shoe size", and mean nothing alone.
part: [base, top, bottom, upper, outer, inner, exterior, interior, shoe, ring, bed, seat, leg, chest, bust, skirt,
  dress, case, band, dial, blade, wheel, skin, hair, pet, fuel, target, recommended, overall, eu, uk, us]
# A cell of named values, such as {"Colour": "Red"}. Only the names that are attributes above are read.
named values: [attribute, properties, option]
# Such a cell too, or else running text, which serves as the description where there is none.
specifications: [specification, spec, technical specification, tech spec, technical data, technical details,
  characteristics, especificación, especificaciones, especificaciones técnicas, especificaciones generales,
  característica, características técnicas, ficha técnica, especificação, especificações, especificações técnicas,
  caractéristique, caractéristiques techniques, fiche technique, spezifikation, spezifikationen, technische daten,
  merkmale, eigenschaften, specifiche, specifiche tecniche, caratteristiche, scheda tecnica, specificatie, kenmerken,
  specifikationer, specifikace, specyfikacja, dane techniczne, характеристики, технические характеристики, özellikler,
  teknik özellikler, 规格参数, 仕様, 特徴, 사양]

# Whether a product is on offer.
status: [status, estatus, 판매상태, statut, stato, durum, статус, 状态, 狀態, ステータス, 状態, visibility, online visibility,
  lifecycle, sichtbarkeit, visibilité, visibilidad, visibilità, zichtbaarheid, видимость]
# One of these is a status if its cells are yes and no, or letters. "State" may as well be Ohio.
perhaps status: [state, estado, état, situação, situación, show, display, anzeigen, afficher, mostrar, exibir, tonen,
  показывать]
published: [on website, on web, on site, in shop, habilitado, publicar, visível, published, publish, active, enabled,
  visible, live, online, listed, public, sellable, saleable, for sale, can be sold, sale ok, allow purchases,
  available for order, show online, show on website, website published, aktiv, veröffentlicht, sichtbar, actif, publié,
  en ligne, activo, publicado, attivo, pubblicato, visibile, ativo, actief, gepubliceerd, zichtbaar, aktywny, aktivní,
  активен, активность, опубликован, aktif, yayında, 上架, 是否上架, 公開]
withdrawn: [do not sell, eliminado, excluído, supprimé, удален, hidden, hide, draft, archived, discontinued, deleted, disabled,
  inactive, unpublished, private, obsolete, retired, withdrawn, recalled, blocked, delisted, deleted at, archived at,
  discontinued at, inaktiv, gesperrt, archiviert, entwurf, versteckt, gelöscht, archivé, masqué, brouillon, oculto,
  descatalogado, borrador, nascosto, verborgen, скрыт, архив, pasif, 下架, 非公開, 廃番]
stock: [units left, remaining, existencia, qtd, qtde, qté, кол во, quantità in possesso, quantité en stock,
  cantidad a mano, cantidad a la mano, stock, inventory, quantity, qty, stock level, stock count, stock quantity,
  stock qty, current stock, current stock level, inventory quantity, inventory qty, inventory level, inventory count,
  on hand, quantity on hand, qty on hand, stock on hand, units in stock, quantity in stock, qty in stock,
  number in stock, number available in stock, bestand, lagerbestand, menge, quantité, existencias, cantidad, inventario,
  giacenza, quantità, estoque, quantidade, voorraad, lagersaldo, stan magazynowy, ilość, skladem, остаток, количество,
  stok, stok adedi, miktar, 库存, 庫存, 库存数量, 在庫, 在庫数, 재고]
in stock: [in stock, availability, available, stock status, availability status, inventory status, stock availability,
  disponível, verfügbare, verfügbarkeit, verfügbar, lieferbar, auf lager, vorrätig, lagerstatus, disponibilité,
  disponible, en stock, disponibilidad, disponibilità, disponibile, disponibilidade, beschikbaarheid, op voorraad,
  dostępność, dostupnost, наличие, в наличии, наявність, stok durumu, 是否有货, 在庫状況]
sold out: [vendido, vendu, venduto, verkauft, sold out, out of stock, sold, unavailable, ausverkauft, épuisé, agotado,
  esaurito, esgotado, uitverkocht, 缺货, 売り切れ]
# These leave the meaning of a status or stock header as it is, as in "Hide from store" and "Total stock".
scope: [store, shop, webshop, web, site, storefront, catalog, catalogue, warehouse, tienda, loja, boutique, negozio,
  сайте, "on", from, im, sur, na, em, на, current, actual, atual, actuel, aktueller, total, units, left]
stock is tracked: [track inventory, inventory tracking, track stock, manage stock, track quantity]
backorders: [backorders, allow backorders, backorders allowed, continue selling when out of stock]

# The rule above already keeps these from shoppers. Listed, they are also never proposed as a price or taken for a status.
private: [price in, inpris, total price, per, min, max, minimum, maximum, alert, reorder, cost, buy, buying, purchase,
  wholesale, trade, dealer, supplier, vendor, internal, margin, profit, landed, note, comment, standard price, tax, vat,
  order, shipping, delivery, payment, review, sync, campaign, seo, translation, einkaufspreis, ek, lieferant, achat,
  fournisseur, compra, coste, costo, proveedor, acquisto, fornitore, custo, inkoopprijs, leverancier, zakupu,
  закупочная, закупки, оптовая, поставщик, alış, maliyet, 进价, 成本, 成本价, 供应商, 仕入価格, 原価]
# These leave a header's meaning as it is.
filler: [all, main, master, primary, secondary, root, parent, sub, sous, alt, level, l, path, tree, list, file,
  filename, src, html, text, value, specs, attributes, is, of, the, de, du, des, del, di, do, la, x, y, z, yyyy, mm, dd,
  cm, m, inch, inches, g, kg, lb, lbs, oz, ml, gb, w, in, en, fr, es, it, nl, ru, english, euro, kr, zł, kč, rs, tl,
  руб, грн, 元, 円]
