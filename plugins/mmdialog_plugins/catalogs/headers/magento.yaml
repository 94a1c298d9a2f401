# The names in Magento 1.
store_view_code: [_store]
product_type: [_type]
product_websites: [websites]
product_online: [status]
base_image: [image]
special_price_from_date: [special_from_date]
special_price_to_date: [special_to_date]
associated_skus: [_associated_sku]

# Magento 2 writes these values in the language of its admin pages.
Not Visible Individually: [Einzeln nicht sichtbar, Non visible individuellement, No es visible individualmente,
  Non visibile singolarmente, Niet individueel zichtbaar, Não Visível Individualmente]
Catalog, Search: ["Katalog, Suche", "Catalogue, Recherche", "Catálogo, Búsqueda", "Catalogo, ricerca",
  "Catalogus, zoeken", "Catálogo, Pesquisa"]
Catalog: [Katalog, Catalogue, Catálogo, Catalogo, Catalogus]
Search: [Suche, Chercher, Rechercher, Buscar, Cerca, Zoek, Zoeken, Pesquisa]

# The attribute codes that shoppers may see. The options of a configurable product always are.
brand: [brand, manufacturer, marke, marque, marca, merk]
attribute: [color, colour, size, shoe_size, material, fabric, pattern, climate, activity, gender, age_group, style,
  style_general, style_bottom, style_bags, strap_bags, features_bags, category_gear, features, sleeve, sleeve_length,
  collar, neckline, fit, occasion, season, finish, shape, flavor, flavour, scent, capacity, volume, length, width,
  height, format, author, genre, farbe, groesse, couleur, taille, matiere, talla, colore, taglia, materiale, kleur,
  maat, materiaal, cor, tamanho]
