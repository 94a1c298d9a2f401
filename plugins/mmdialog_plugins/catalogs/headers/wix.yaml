# The names in Wix's newer catalog.
handleId: [handle]
description: [plainDescription]
productImageUrl: [media]
productOptionDescription1: [productOptionChoices1]
