# What a column such as "Product type" says of a record, where it is no category. Case does not matter.

counted: [simple, variable, variation, configurable, grouped, bundle, external, physical, physical good, standard, goods,
  product, storable product, stockable product, combo, stock, inventory, einlagerbares produkt, lagerfähiges produkt,
  article stockable, produit stockable, almacenable, producto almacenable, prodotto immagazzinabile, prodotto stoccabile,
  produto armazenável]
# The stock of these stays 0, though they are on offer.
not counted: [service, consumable, consu, digital, virtual, downloadable, non-inventory, noninventory, dienstleistung,
  verbrauchsartikel, consommable, servicio, consumible, servizio, consumabile, serviço, consumível]
