"""Model-written conversations, made from the tables alone and without sight of the assistant."""

import re

from tests.conversations.checks import Conversation, every, first, nothing

HOODIES = "hoodies & sweatshirts"
BLUES = ("blue", "navy blue", "turquoise blue")
DOUBT = r"n\Wt\b|\b(not|no|cannot|unable|unknown|unsure|sorry|nothing)\b"


def item(*categories, named="", under=None, over=None, without=None, **columns):
    """A row on sale that is in all the categories, has one of each column's values, and none of `without`'s.

    A tuple is a choice, `named` is a pattern for the title, and the price limits are inclusive.
    """

    def choice(value):
        return value if isinstance(value, tuple) else (value,)

    def test(row):
        return (
            row.values.get("stock") != {"0"}
            and all(not row.categories.isdisjoint(choice(each)) for each in categories)
            and bool(re.search(named, row.title, re.I))
            and (under is None or row.price <= under)
            and (over is None or row.price >= over)
            and all(row.has(column, *choice(value)) for column, value in columns.items())
            and not any(row.has(column, *choice(value)) for column, value in (without or {}).items())
        )

    return test


def both(*checks):
    return lambda o: all(check(o) for check in checks)


def some(test):
    return lambda o: any(map(test, o.found))


def cheapest(test):
    """Every product passes, and the first has the lowest price of the table's rows that do."""
    return lambda o: every(test)(o) and o.found[0].price == min(row.price for row in o.table if test(row))


def cheaper(test):
    """The list has become cheaper. It may be empty only if the last one already had the cheapest."""

    def holds(o):
        prices = [row.price for row in o.before]
        if not o.found:
            return o.text and min(prices) <= min(row.price for row in o.table if test(row))
        return every(lambda row: test(row) and row.price < max(prices))(o)

    return holds


def like(index, test):
    """Products that pass, with at least one that is not the chosen product in another colour."""
    return lambda o: every(test)(o) and any(row.title != o.before[index].title for row in o.found)


def answers(*phrases):
    return lambda o: nothing(o) and o.says(*phrases)


def matches(pattern):
    return lambda o: re.search(pattern, o.text, re.I)


def price_of(*indexes):
    return lambda o: nothing(o) and o.says(*(o.before[each].price for each in indexes))


def values_of(index, column):
    """The text has each of the shown product's values. Trade marks, which can be spelt many ways, are left out."""
    return lambda o: nothing(o) and o.says(*(each for each in o.before[index].values[column] if "&" not in each))


def lowest_of(count):
    """The text gives the lowest price of the first products, or names its product and none that costs more."""

    def holds(o):
        rows = o.before[:count]
        low = min(row.price for row in rows)
        named = {row.price for row in rows if o.says(" ".join(row.title.split()))}
        tied = all(row.price == low for row in rows) and matches("same|equal|both")(o)
        return nothing(o) and (o.says(low) or named == {low} or tied)

    return holds


def admits(o):
    """No products, a word of denial or doubt, and none of the FAQ's answers."""
    return nothing(o) and matches(DOUBT)(o) and not matches("3 working days|30 days|Mastercard|3 an item")(o)


def asks(o):
    return "?" in o.text and len(o.suggestions) >= 2


CONVERSATIONS = [
    # Price limits and ranges
    Conversation("luma", ["need a mens jacket, can't go over 50 bucks"], every(item("men", "jackets", under=50))),
    Conversation("luma", ["womens pants between $40 and $50"], every(item("women", "pants", over=40, under=50))),
    Conversation(
        "luma",
        ["Hi! I'm treating myself, so show me hoodies that cost more than $65 please"],
        every(item(HOODIES, over=65.01)),
    ),
    Conversation("luma", ["shorts $25 max"], every(item("shorts", under=25))),
    Conversation("homeware", ["mugs for less than ten dollars"], every(item("mugs", under=9.99))),
    Conversation("homeware", ["I'm after a lamp, budget is 40-60"], every(item("lamps", under=60, over=40))),
    Conversation("homeware", ["a table under $100"], every(item("tables", under=99.99))),
    Conversation("homeware", ["bowls, over $12 but under $20"], every(item("bowls", over=12.01, under=19.99))),
    # Cheapest and cheaper
    Conversation("luma", ["whats the cheapest womens jacket you've got"], cheapest(item("women", "jackets"))),
    Conversation(
        "luma",
        ["Zeppelin Yoga Pant", "ouch. anything cheaper?"],
        both(cheaper(item("pants")), every(item(under=81.99))),
    ),
    Conversation(
        "luma", ["men's shorts", "in red", "least expensive first pls"], cheapest(item("men", "shorts", Colour="red"))
    ),
    Conversation("homeware", ["cheapest rug"], cheapest(item("rugs"))),
    Conversation("homeware", ["show me your cushions", "bit pricey, got any for less?"], cheaper(item("cushions"))),
    # Wanted and unwanted values and categories
    Conversation(
        "luma", ["a tee for my husband, anything but black"], every(item("men", "tees", without={"Colour": "black"}))
    ),
    Conversation("luma", ["grey hoodie"], every(item(HOODIES, Colour="gray"))),
    Conversation(
        "luma",
        ["wool makes me itch so I need a sweatshirt without it"],
        every(item(HOODIES, without={"Material": "wool"})),
    ),
    Conversation("luma", ["women's bottoms but no shorts"], every(item("women", "pants"))),
    Conversation("luma", ["red or yellow jackets"], every(item("jackets", Colour=("red", "yellow")))),
    Conversation("homeware", ["do you have a green teapot"], every(item(named="teapot", colour="green"))),
    Conversation("homeware", ["green tea caddy"], first(item(named="Green Tea Caddy"))),
    Conversation(
        "homeware",
        ["cushions, not velvet and not blue"],
        every(item("cushions", without={"material": "velvet", "colour": "blue"})),
    ),
    Conversation("homeware", ["table lamp"], both(first(item(named="Table Lamp")), every(item("lamps")))),
    Conversation("homeware", ["gray towels please"], every(item("towels", colour="grey"))),
    Conversation(
        "fashion", ["black formal shoes for men"], every(item("formal shoes", baseColour="black", gender="men"))
    ),
    Conversation(
        "fashion",
        ["I'd like a handbag, just not a brown or black one"],
        every(item("bags", without={"baseColour": ("brown", "black")})),
    ),
    Conversation(
        "fashion",
        ["ladies watch in silver"],
        every(item("watches", gender=("women", "unisex"), baseColour=("silver", "steel"))),
    ),
    Conversation(
        "fashion",
        ["womens footwear, no heels"],
        every(lambda r: item("footwear", gender=("women", "unisex"))(r) and "heels" not in r.categories),
    ),
    Conversation("fashion", ["navy tshirt"], every(item("tshirts", baseColour="navy blue"))),
    Conversation("fashion", ["puma sports shoes"], every(item("shoes", named="puma"))),
    Conversation("fashion", ["t-shirts for my little boy"], every(item("tshirts", gender="boys"))),
    # Sizes and stock
    Conversation("luma", ["womens shorts size 31"], every(item("women", "shorts", Sizes="31"))),
    Conversation(
        "luma",
        ["do you do ladies jackets in extra large? yellow ideally - actually it has to be yellow"],
        every(item("women", "jackets", Sizes="xl", Colour="yellow")),
    ),
    Conversation("luma", ["pants with a 34 waist, under $40"], every(item("pants", Sizes="34", under=39.99))),
    Conversation("homeware", ["king size duvet cover"], every(item("duvet covers", size="king"))),
    Conversation("homeware", ["large rugs that are in stock"], every(item("rugs", size="large"))),
    Conversation("homeware", ["whistling kettle"], first(item(named="Whistling Kettle", colour="cream"))),
    Conversation(
        "homeware",
        ["I want the coiled garden hose"],
        lambda o: o.text and all(map(item(), o.found)) and matches(DOUBT + "|sold out|out of stock")(o),
    ),
    Conversation(
        "luma", ["Im a medium, looking for a white sweatshirt"], every(item(HOODIES, Sizes="m", Colour="white"))
    ),
    # Pointing at a product, and more like it
    Conversation(
        "luma",
        ["mens hoodies", "tell me about the second one"],
        lambda o: o.says(o.before[1].title.split()[0]) and all(r.title == o.before[1].title for r in o.found),
    ),
    Conversation("luma", ["women's running shorts", "more like the first one"], like(0, item("shorts"))),
    Conversation("homeware", ["pillar candle", "got more like that?"], like(0, item("candles"))),
    Conversation(
        "fashion", ["men's sunglasses", "ooh the third one is nice, show me similar"], like(2, item("sunglasses"))
    ),
    # Another colour, and filters that persist or are lifted
    Conversation("luma", ["black mens tees", "what about blue?"], every(item("men", "tees", Colour="blue"))),
    Conversation(
        "luma",
        ["jackets under $60", "for women", "in orange"],
        every(item("women", "jackets", Colour="orange", under=59.99)),
    ),
    Conversation(
        "luma",
        ["hoodies, no green", "under 55 dollars", "mens"],
        every(item("men", HOODIES, under=54.99, without={"Colour": "green"})),
    ),
    Conversation(
        "luma",
        ["womens jacket under $35", "ok forget the budget"],
        both(every(item("women", "jackets")), some(item(over=35))),
    ),
    Conversation(
        "luma",
        ["brown pants", "any colour is fine actually"],
        both(every(item("pants")), some(item(without={"Colour": "brown"}))),
    ),
    Conversation("homeware", ["white mug", "and in blue?"], every(item("mugs", colour="blue"))),
    Conversation(
        "homeware",
        ["planters under $20", "not plastic"],
        every(item("planters", under=19.99, without={"material": "plastic"})),
    ),
    Conversation(
        "homeware",
        ["throws below $30", "hmm I could stretch to $50"],
        both(every(item("throws", under=50)), some(item(over=30))),
    ),
    Conversation("fashion", ["red dress", "how about black"], every(item("dress", baseColour="black"))),
    Conversation(
        "fashion",
        ["shirts", "for men", "not white", "blue ones"],
        every(item("shirts", gender="men", baseColour=BLUES)),
    ),
    Conversation(
        "fashion",
        ["backpacks that aren't black", "show me more"],
        lambda o: (
            every(item("backpacks", without={"baseColour": "black"}))(o)
            and not {r.id for r in o.found} & {r.id for r in o.before}
        ),
    ),
    Conversation(
        "homeware",
        ["duvet covers", "blue, for a single bed"],
        every(item("duvet covers", colour="blue", size="single")),
    ),
    # A change of subject
    Conversation("luma", ["mens tanks under $20", "never mind that, I need a jacket"], every(item("jackets"))),
    Conversation("luma", ["show me hoodies", "actually can i see shorts instead"], every(item("shorts"))),
    Conversation(
        "homeware",
        ["pink cushion", "Different thing altogether: I need a frying pan"],
        both(every(item("pans")), first(item(named="Frying Pan|Skillet"))),
    ),
    Conversation("fashion", ["blue jeans", "thanks. now lipstick"], every(item("lips"))),
    Conversation(
        "fashion",
        ["flip flops", "scrap that, brown wallets"],
        every(item("wallets", baseColour=("brown", "coffee brown", "mushroom brown", "tan"))),
    ),
    # Questions about shown products, and comparisons
    Conversation("luma", ["womens hoodies", "how much is the third one?"], price_of(2)),
    Conversation("luma", ["men's pants", "what sizes does the first one come in"], values_of(0, "Sizes")),
    Conversation("luma", ["mens jackets", "whats the second one made of"], values_of(1, "Material")),
    Conversation("luma", ["Juno Jacket", "which country is it made in?"], admits),
    Conversation("luma", ["women's jackets", "which is cheaper, the first or the second?"], lowest_of(2)),
    Conversation("luma", ["mens shorts", "compare the first two"], price_of(0, 1)),
    Conversation("homeware", ["vases", "price of the last one?"], price_of(-1)),
    Conversation(
        "homeware",
        ["milking stool", "is the first one in stock?"],
        lambda o: (
            nothing(o)
            and matches(r"\b(yes|in stock|available|7)\b")(o)
            and not matches(r"out of stock|sold out|(not|n't) (in stock|available|know|say)")(o)
        ),
    ),
    Conversation(
        "homeware",
        ["Big Morning Mug", "can the first one go in the dishwasher?"],
        both(answers("dishwasher"), matches(r"\byes\b|dishwasher.safe")),
    ),
    Conversation("homeware", ["lamps", "what material is the 2nd one?"], values_of(1, "material")),
    Conversation("homeware", ["tripod floor lamp", "how much does the first one weigh?"], admits),
    Conversation("homeware", ["bowls", "what's the difference between the first and the third?"], price_of(0, 2)),
    Conversation("fashion", ["kurtas for women", "what colour is the second one?"], values_of(1, "baseColour")),
    Conversation(
        "fashion", ["watches", "how much is the first one"], both(admits, lambda o: not matches(r"[$£€₹]\s?\d")(o))
    ),
    # Small talk
    Conversation("luma", ["hey there"], nothing),
    Conversation("luma", ["yoga pants", "brilliant, thanks so much!"], nothing),
    Conversation("homeware", ["Good morning, how are you today?"], nothing),
    Conversation("fashion", ["belts", "ok bye"], nothing),
    # The shop's FAQ, and questions that it does not answer
    Conversation("luma", ["how long will shipping take"], answers("3 working days")),
    Conversation("luma", ["womens tees", "can I send it back if it doesn't fit?"], answers("30 days")),
    Conversation("luma", ["do you have a student discount?"], admits),
    Conversation("homeware", ["can i pay with paypal"], answers("PayPal", "Visa")),
    Conversation("homeware", ["candles", "It's a present, could you gift wrap it?"], answers("$3")),
    Conversation("homeware", ["What are your opening hours?"], admits),
    Conversation("fashion", ["whats ur returns policy"], answers("30 days")),
    # What the shop does not sell
    Conversation("luma", ["do you sell laptops"], nothing),
    Conversation("luma", ["I need a lawn mower"], nothing),
    Conversation("homeware", ["running shoes"], nothing),
    Conversation("homeware", ["mugs", "got any car tyres?"], nothing),
    Conversation("fashion", ["looking for a microwave oven"], nothing),
    Conversation("fashion", ["dog food"], nothing),
    # Requests that nothing fits
    Conversation("luma", ["hoodie under $20"], nothing),
    Conversation("luma", ["mens jackets", "in pink"], nothing),
    Conversation("homeware", ["wool rug for under $100"], nothing),
    Conversation("homeware", ["purple mug"], nothing),
    Conversation("fashion", ["green formal shoes"], nothing),
    # A price filter on a table without prices
    Conversation("fashion", ["sunglasses under $50"], both(every(item("sunglasses")), matches("pric"))),
    Conversation(
        "fashion",
        ["black heels", "only ones below 30 dollars"],
        both(every(item("heels", baseColour="black")), matches("pric")),
    ),
    # Broad requests
    Conversation("luma", ["I'm looking for some workout clothes"], asks),
    Conversation("luma", ["tops"], asks),
    Conversation("homeware", ["something for the kitchen"], asks),
    Conversation("homeware", ["I need stuff for my garden"], asks),
    Conversation("fashion", ["shoes"], asks),
    # SKUs, typos and joined words
    Conversation("luma", ["WJ04-Red"], first(lambda r: r.id == "WJ04-Red")),
    Conversation("luma", ["purpel hoddie"], every(item(HOODIES, Colour="purple"))),
    Conversation("luma", ["mens tanktop"], every(item("men", "tanks"))),
    Conversation("homeware", ["have you got LMP-103"], first(lambda r: r.id == "LMP-103")),
    Conversation("homeware", ["wateringcan"], first(item(named="Watering Can"))),
    Conversation("homeware", ["chopping bord"], first(item(named="Chopping Board"))),
    Conversation("fashion", ["sunglases for wommen"], every(item("sunglasses", gender=("women", "unisex")))),
    Conversation("fashion", ["nailpolish"], every(item("nail polish"))),
]
