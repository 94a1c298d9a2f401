# Reply ranking on SIMMC 1.0 fashion. Needs data.train, data.valid, data.test and data.catalog.path.
extends: ../reply-ranker.yaml
data:
  protocol: simmc
  catalog:
    id: id
    taxonomy: [type]
    attributes: [color, pattern, brand, price, availableSizes, customerRating, sleeveStyle, necklineStyle, hemLength]
