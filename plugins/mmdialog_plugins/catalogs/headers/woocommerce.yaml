# WooCommerce's headers in other languages. A name with a 1 stands for every number.
# An export with all its columns is also read in a language that is not listed here.
SKU: [varenummer, artikelnummer, κωδικός προϊόντος, tuotetunnus (sku), ugs, cod, ref, артикул, artikelnr,
  รหัสสินค้า, stok kodu (sku), mã sản phẩm, 貨號]
Name: [navn, όνομα, nombre, nimi, nom, nama, nome, 名前, 이름, naam, nazwa, имя, namn, ชื่อ, i̇sim, ім'я, tên, 名称, 名稱,
  назва, jméno]
Published: [status, udgivet, veröffentlicht, δημοσιευμένο, publicado, julkaistu, publié, telah terbit, pubblicato, 公開済み,
  발행됨, publisert, gepubliceerd, opublikowano, опубликован, publicerad, เผยแพร่แล้ว, yayımlanmış, опубліковано,
  đã đăng, 已发布, 已發佈, opublikowany, publikovaný]
Is featured?: ["er fremhævet (udvalgt)?", "ist hervorgehoben?", είναι προτεινόμενο;, "¿está destacado?",
  "on esittelyssä?", "mis en avant ?", "apakah diunggulkan?", "in primo piano?", "オススメですか ?", "추천 상품입니까?",
  "er fremhevet?", "uitgelicht?", "wyróżniony produkt?", "em destaque?", "рекомендуемый?", "är utvald?",
  เป็นรายการเด่นหรือไม่, "öne çıkan?", "рекомендовано?", "nhãn nổi bật?", 是推荐产品？, 是特色商品？, "je doporučený?"]
Visibility in catalog: [synlighed i katalog (shoppens frontend), sichtbarkeit im katalog, ορατότητα στον κατάλογο,
  visibilidad en el catálogo, näkyvyys tuoteluettelossa, visibilité dans le catalogue, kenampakan pada katalog,
  visibilità nel catalogo, カタログでの表示, 카탈로그에 표시 여부, synlighet i katalogen, zichtbaarheid in catalogus,
  widoczność w katalogu, visibilidade no catálogo, видимость в каталоге, synlighet i katalog,
  การมองเห็นในแค็ตตาล็อก, katalogda görünürlük, видимість в каталозі, hiển thị trong danh mục, 在列表页可见, 目錄的可見度,
  visibility in catalogue, 表示されるカテゴリー, viditelnost v katalogu, katalogsichtbarkeit]
Short description: [kort beskrivelse, kurzbeschreibung, σύντομη περιγραφή, descripción corta, lyhyt kuvaus,
  description courte, deskripsi singkat, breve descrizione, 簡単な説明, 간단한 설명, korte omschrijving, krótki opis,
  descrição curta, descrição breve, краткое описание, kort beskrivning, คำอธิบายแบบย่อ, kısa açıklama,
  короткий опис, mô tả ngắn, 简短描述, 簡短內容說明, короткое описание, 簡短描述, krátký popis]
Description: [beskrivelse, beschreibung, περιγραφή, descripción, kuvaus, deskripsi, descrizione, 説明, 설명,
  beschrijving, opis, descrição, описание, beskrivning, รายละเอียดเพิ่มเติม, açıklama, опис, mô tả, 描述, รายละเอียด,
  popis, คำอธิบาย]
Date sale price starts: [den dato hvor tilbudsprisen starter, "datum, an dem angebotspreis beginnt",
  ημερομηνία έναρξης εκπτωτικής τιμής, día en que empieza el precio rebajado, alennuksen aloituspäivä,
  date de début de promo, tanggal harga diskon dimulai, data di partenza del prezzo in saldo, セール価格の開始日,
  판매 가격 시작 날짜, startdato for utsalgspris, startdatum actieprijs, data rozpoczęcia promocji,
  data de preço promocional começa em, data de início do preço promocional, дата начала действия скидки,
  datum när reapriset börjar, วันเริ่มต้นลดราคา, i̇ndirimli fiyatın başladığı tarih, початок акції,
  ngày bắt đầu giảm giá, 促销开始日期, 折扣價開始日期, den dato hvor udsalgsprisen starter, anfangsdatum des verkaufspreises,
  дата начала действия продажной цены, 特價開始日期, akční cena začíná dne, "datum, an dem der angebotspreis beginnt"]
Date sale price ends: [den dato hvor tilbudsprisen slutter, "datum, an dem angebotspreis endet",
  ημερομηνία λήξης εκπτωτικής τιμής, día en que termina el precio rebajado, alennuksen päättymispäivä,
  date de fin de promo, tanggal harga diskon berakhir, data in cui termina l'offerta, セール価格の終了日, 판매 가격 종료 날짜,
  sluttdato for utsalgspris, einddatum actieprijs, data zakończenia promocji, data de preço promocional termina em,
  data de término do preço promocional, дата окончания действия скидки, datum när reapriset upphör,
  วันสิ้นสุดการลดราคา, i̇ndirimli fiyatın bittiği tarih, завершення акції, ngày kết thúc giảm giá, 促销截止日期, 折扣價結束日期,
  den dato hvor udsalgsprisen slutter, enddatum des verkaufspreises, termine data del prezzo di vendita,
  дата окончания действия продажной цены, 特價結束日期, akční cena končí dne, "datum, an dem der angebotspreis endet"]
Tax status: [momsstatus, steuerstatus, κατάσταση φόρου, estado del impuesto, veron tila, état de la tva,
  status pajak, stato delle imposte, 課税ステータス, 세금 상태, avgiftsstatus, btw status, status podatku, status do imposto,
  situação fiscal, статус налога, สถานะภาษี, vergi durumu, статус податку, trạng thái thuế, 税状态, 稅金狀態, 税状況,
  skattestatus, status da taxa, stav daně]
Tax class: [momsklasse, steuerklasse, κατηγορία φόρου, clase de impuesto, veroluokka, classe de tva, kelas pajak,
  aliquota di imposta, 税区分, 세금 클래스, avgiftsklasse, belastingklasse, klasa podatkowa, classe de imposto,
  налоговый класс, momsklass, กลุ่มภาษี, vergi sınıfı, клас податку, lớp thuế, 税类, 稅率類別, classe tva, skatteklasse,
  classe de taxa, momsgrupp, loại hình thuế, daňová třída]
In stock?: ["varasto?", "på lager?", "vorrätig?", σε απόθεμα;, "¿en inventario?", "en stock ?", "stok tersedia?",
  在庫の有無, "재고가 있나요?", "op voorraad?", "w magazynie?", "em estoque?", "em stock?", "в наличии?", "i lager?",
  "มีสินค้าในคลังสินค้า?", "stokta?", "в наявності?", "còn hàng?", 有货？, 有庫存？, "skladem?"]
Stock: [varasto, lager, απόθεμα, inventario, stok, magazzino, 在庫, 재고, voorraad, stan magazynowy, estoque, запасы, lagersaldo,
  คลังสินค้า, запас, kho, 库存, 庫存, magazyn, sklad, bestand]
Backorders allowed?: ["restordrer tilladt?", "lieferrückstande erlaubt?", να επιτρέπονται λίστες αναμονής;,
  "¿permitir reservas de productos agotados?", "salli jälkitoimitukset?",
  "autoriser les commandes de produits en rupture ?", "perbolehkan inden?", "abilita gli ordini arretrati?",
  "お取り寄せを許可する ?", "품절 후 주문이 허용됐습니까?", "restordre tillatt?", "nabestellingen toestaan?",
  "pozwalać na zamówienia oczekujące (na dostawę do magazynu)?", "são permitidas encomendas?",
  "permitir encomendas pendentes?", "возможен ли предзаказ?", "tillåt restnoteringar?", อนุญาตให้จองสินค้าหรือไม่,
  "yok satmaya izin?", "дозволити резервування?", "cho phép đặt trước?", 允许缺货下单？, 允許無庫存下單嗎？, "rückstände erlaubt?",
  "在庫待ちを許可する ?", "задержанный заказ возможен?", "restorder tillåtet?", "povoleno objednávání?"]
Sold individually?: ["sælges enkeltvist?", "nur einzeln verkaufen?", μεμονωμένη πώληση;,
  "¿vendido individualmente?", "myydäänkö yksittäin?", "vendre individuellement ?", "dijual satu per satu?",
  "venduto singolarmente?", "個別に販売しますか ?", "개별 판매 상품입니까?", "solgt individuelt?", "wordt individueel verkocht?",
  "sprzedawany pojedynczo?", "vender individualmente?", "продано индивидуально?", "säljes styckvis?",
  "จำกัดการขายแค่ 1 ชิ้นหรือไม่?", "ayrı ayrı mı satılıyor?", "продавати окремо?", "bán riêng?", 单独出售？, "單獨銷售?",
  "prodávat samostatně?"]
Allow customer reviews?: ["tillad kundeanmeldelser?", "kundenbewertungen erlauben?",
  να επιτρέπονται αξιολογήσεις πελάτη;, "¿permitir valoraciones de clientes?", salli asiakkaiden tuotearviot,
  "autoriser les avis clients ?", "izinkan ulasan pelanggan?", "permetti le recensioni clienti?",
  "カスタマーレビューを許可しますか ?", "고객 리뷰를 허용하시겠습니까?", "tillat omtaler?", "klantbeoordelingen toestaan?",
  "włącz opinie klientów?", "permitir avaliações de clientes?", "разрешить отзывы от клиентов?",
  "tillåt kundrecensioner?", "เปิดให้ผู้ใช้รีวิวสินค้า?", "müşteri incelemelerine izin verilsin mi?",
  "дозволити відгуки?", "cho phép đánh giá của khách hàng?", 允许客户评价？, 允許客戶評論嗎？, "tillad kunders anmeldelser?",
  "erlaube kundenrezensionen?", "activer les avis ?", "tillat kundeomtaler?", "müşteri yorumlarına izin?",
  "允许顾客评价?", "povolit zákaznické recenze?"]
Purchase note: [bemærkning til køb, hinweis zum kauf, σημείωση αγοράς, nota de compra, viesti ostajalle,
  note de commande, catatan pembelian, nota di acquisto, 注意事項, 구매 메모, kjøpsnotat, aankoopnotitie, notatka do zakupu,
  nota da compra, nota da encomenda, примечание к покупке, köpmeddelande, บันทึกในการสั่งซื้อ, satın alma notu,
  примітка до покупки, ghi chú thanh toán, 购物备注, 購買備註, note d’achat, nota d'acquisto, poznámka k nákupu]
Sale price: [tilbudspris, angebotspreis, τιμή προσφοράς, precio rebajado, alennettu hinta, tarif promo, harga obral,
  prezzo in offerta, セール価格, 할인 가격, utsalgspris, actieprijs, cena promocyjna, preço promocional, акционная цена,
  reapris, ราคาที่ลด, i̇ndirimli satış fiyatı, ціна зі знижкою, giá khuyến mãi, 促销价格, 折扣價, цена распродажи, 促銷價,
  akční cena]
Regular price: [normalpris, regulärer preis, κανονική τιμή, precio normal, normaali hinta, tarif régulier,
  harga normal, prezzo di listino, 標準価格, 정상 가격, ordinær pris, reguliere prijs, cena, preço, preço normal,
  базовая цена, ordinarie pris, ราคาปกติ, normal fiyat, звичайна ціна, giá bán thường, 常规售价, 原價, běžná cena]
Categories: [kategorier, kategorien, κατηγορίες, categorías, osastot, catégories, kategori, categorie, カテゴリー, 카테고리,
  categorieën, kategorie, categorias, категории, หมวดหมู่, kategoriler, категорії, danh mục, 分类, 分類]
Images: [billeder, bilder, εικόνες, imágenes, kuvat, gambar-gambar, immagine, 画像, 이미지, afbeeldingen, obrazki,
  imagens, изображения, ไฟล์รูปภาพ, görseller, зображення, hình ảnh, 图片, 圖片, obrázky]
Parent: [forældre, übergeordnetes produkt, γονέας, superior, ylempi taso, induk, genitore, 親, 상위, forelder, hoofd,
  element nadrzędny, ascendente, pai, родительский, överordnad, หลัก, ebeveyn, предок, gốc, 父级, 上層, rodzic,
  förälder, nadřazené, produto ascendente]
Grouped products: [grupperede varer, gruppierte produkte, ομαδοποιημένα προϊόντα, productos agrupados,
  joukkotuotteet, groupes de produits, produk yang dikelompokkan, prodotti raggruppati, セット販売商品, 그룹상품,
  grupperte produkter, gegroepeerde producten, produkty grupowe, grupo de produtos, produtos agrupados,
  сгруппированные товары, grupperade produkter, สินค้ากลุ่ม, gruplanmış ürünler, згруповані товари,
  các sản phẩm theo nhóm, 分组产品, 組合商品, grupperede produkter, produits groupés, сгруппированные продукты,
  seskupené produkty]
External URL: [ekstern url (webadresse), externe url, εξωτερικό url, url externa, ulkoinen verkko-osoite,
  url externe, url eksternal, url esterna, 外部 url, 외부 url, ekstern url, zewnętrzny adres url, url externo,
  внешний url, extern url, url ภายนอก, harici url, зовнішній url, url ngoài, 外部链接, 外部網址, externí url]
Attribute 1 name: [egenskab 1 navn, attribut 1 name, όνομα ιδιότητας 1, nombre del atributo 1, ominaisuus 1 nimi,
  nom de l’attribut 1, nama atribut 1, attributo 1 nome, 属性 1 の名前, 속성 1 이름, attributt 1 navn, naam eigenschap 1,
  nazwa atrybutu 1, nome do atributo 1, atributo 1 nome, имя атрибута 1, attribut 1 namn, ชื่อคุณสมบัติ 1,
  nitelik 1 ismi, назва 1 атрибуту, tên thuộc tính 1, 属性 1 名称, 屬性 1 名稱, attribut 1 navn, název 1 vlastnosti]
Attribute 1 value(s): [egenskab 1 værdi(er), attribut 1 wert(e), τιμή(ές) ιδιότητας 1, valor(es) del atributo 1,
  ominaisuus 1 arvo(t), valeur(s) de l’attribut 1, nilai atribut 1, attributo 1 valuta(e), 属性 1 の値, 속성 1 값,
  attributt 1 verdi(er), waarde eigenschap 1, wartości atrybutu 1, valores do atributo 1, atributo 1 valor(es),
  значения атрибутов 1, attribut 1 värde(n), ค่าคุณสมบัติ 1, nitelik 1 değer(ler)i, 1 значення атрибуту,
  giá trị thuộc tính 1, 属性 1 值, 屬性 1 值, attribut 1 verdi(er), значение(-я) аттрибута(-ов) 1,
  hodnota(y) 1 vlastnosti]
Attribute 1 visible: [egenskab 1 er synlig, attribut 1 sichtbar, ιδιότητα 1 ορατή, atributo visible 1,
  ominaisuus 1 näkyy, attribut 1 visible, terlihat atribut 1, attributo 1 visibile, 属性 1 を表示, 속성 1 표시,
  attributt 1 synlig, zichtbare eigenschap 1, atrybut 1 widoczny, visibilidade do atributo 1, atributo 1 visível,
  видимость атрибута 1, attribut 1 synligt, คุณสมบัติภายนอกที่เห็นได้ 1, nitelik 1 görünür, атрибут 1 видимий,
  thuộc tính hiển thị 1, 属性 1 可见, 屬性 1 可見, attribut 1 synlig, vlastnost 1 viditelnost]
Type: [typ, τύπος, tipo, laji, tipe, タイプ, 형식, тип, ชนิด, tür, loại, 类型, 類型]
Tags: [schlagwörter, ετικέτες, etiquetas, avainsanat, étiquettes, tag, タグ, 태그, stikkord, tagi, метки, etiketter,
  ป้ายกำกับ, etiketler, позначки, từ khóa, 标签, 標籤, etichette, taggar, štítky]
ID: [kimlik, 代碼]
Brands: [značky, marken, marques, marcas, marchi, merken, marki, бренды, varumärken]
