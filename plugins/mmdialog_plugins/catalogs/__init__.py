"""Product tables and shops' exports as catalog formats, and the `catalog` commands."""

from typing import TYPE_CHECKING

from mmdialog import hookimpl

if TYPE_CHECKING:
    from mmdialog import Registry


@hookimpl
def mmdialog_register(registry: "Registry") -> None:
    # Not at the top, as `mmdialog --help` imports this package for its commands and must stay quick.
    from mmdialog_plugins.catalogs.bigcommerce import BigCommerceExport
    from mmdialog_plugins.catalogs.etsy import EtsyExport
    from mmdialog_plugins.catalogs.magento import MagentoExport
    from mmdialog_plugins.catalogs.merchant_feed import MerchantFeed
    from mmdialog_plugins.catalogs.plain_table import PlainTable
    from mmdialog_plugins.catalogs.shopify import ShopifyExport
    from mmdialog_plugins.catalogs.square import SquareExport
    from mmdialog_plugins.catalogs.squarespace import SquarespaceExport
    from mmdialog_plugins.catalogs.wix import WixExport
    from mmdialog_plugins.catalogs.woocommerce import WooCommerceExport

    registry.add(PlainTable, ShopifyExport, WooCommerceExport, MagentoExport, WixExport, EtsyExport, MerchantFeed)
    registry.add(BigCommerceExport, SquareExport, SquarespaceExport)
