"""Model-written conversations, by an author who knew the parser."""

from tests.conversations.checks import Conversation, every, first, nothing

HOODIES = "hoodies & sweatshirts"


def luma(*messages, holds):
    return Conversation("luma", list(messages), holds)


def home(*messages, holds):
    return Conversation("homeware", list(messages), holds)


def fashion(*messages, holds):
    return Conversation("fashion", list(messages), holds)


def of(*categories, below=1e9, above=-1, **values):
    """Each product is in all the categories, within the prices, and has one of each column's values."""

    def passes(row):
        has_values = all(row.has(column, *each.split("|")) for column, each in values.items())
        return row.categories >= {*categories} and has_values and (row.price is None or above < row.price < below)

    return every(passes)


def without(category, column, *values):
    return every(lambda row: category in row.categories and not row.has(column, *values))


def extreme(choose, *categories):
    def holds(outcome):
        return outcome.found[0].price == choose(row.price for row in outcome.table if row.categories >= {*categories})

    return holds


def states(place, column):
    return lambda outcome: not outcome.found and outcome.says(*outcome.before[place].values[column])


def says(*phrases):
    return lambda outcome: not outcome.found and outcome.says(*phrases)


def all_new(outcome):
    return outcome.found and not {row.id for row in outcome.found} & {row.id for row in outcome.before}


def cheaper_than(place):
    return lambda outcome: outcome.found and all(row.price < outcome.before[place].price for row in outcome.found)


PRICES = [
    luma("hoodies under $50", holds=of(HOODIES, below=50)),
    luma("jacket, 60 dollars max", holds=of("jackets", below=60.01)),
    luma("I don't want to spend more than 30 on shorts", holds=of("shorts", below=30.01)),
    luma("pants between $40 and $50", holds=of("pants", above=39.99, below=50.01)),
    luma("tees $25-30", holds=of("tees", above=24.99, below=30.01)),
    luma("a jacket over seventy dollars", holds=of("jackets", above=70)),
    luma("tanks undr 25", holds=of("tanks", below=25)),
    luma("my budget is 45. got any hoodies?", holds=of(HOODIES, below=45.01)),
    luma("jackets around $50", holds=of("jackets", above=39, below=61)),
    luma("jackets under $35", "ok make it 50", holds=lambda o: of("jackets", below=50.01)(o) and len(o.found) == 5),
    luma("jackets at least $70", "actually under $50", holds=of("jackets", below=50)),
    luma("jackets under $20", "forget the budget", holds=of("jackets")),
    luma("black shorts not over $30", holds=of("shorts", below=30.01, Colour="black")),
    luma("shorts, not black, under $30", holds=lambda o: of(below=30)(o) and without("shorts", "Colour", "black")(o)),
    home("mugs for less than 10 quid", holds=of("mugs", below=10)),
    home("a lamp, $50 or less", holds=of("lamps", below=50.01)),
    home("anything under 8 dollars?", holds=of(below=8)),
    fashion("watches under $50", holds=lambda o: of("watches")(o) and "price" in o.text),
    luma("cheapest jacket", holds=extreme(min, "jackets")),
    luma("what's your most expensive hoodie?", holds=extreme(max, HOODIES)),
    luma("women's shorts", "which are the cheapest you have?", holds=extreme(min, "women", "shorts")),
    home("show me throws", "cheapest first", holds=extreme(min, "throws")),
    luma("jackets over $60", "too expensive", holds=cheaper_than(0)),
    luma("most expensive pants", "anything cheaper than the second one?", holds=cheaper_than(1)),
    home("a dining table", "something cheaper please", holds=lambda o: not o.found or cheaper_than(0)(o)),
]
VALUES = [
    luma("grey hoodie", holds=of(HOODIES, Colour="gray")),
    luma("red or blue tees", holds=of("tees", Colour="red|blue")),
    luma("blakc trousers", holds=of("pants", Colour="black")),
    luma("t-shirts for women in purple", holds=of("women", "tees", Colour="purple")),
    luma("a wool jacket for my husband", holds=of("men", "jackets", Material="wool")),
    luma("pants, any colour but black", holds=without("pants", "Colour", "black")),
    luma("hoodie", "no black, gray or green", holds=without(HOODIES, "Colour", "black", "gray", "green")),
    luma("non-black shorts", holds=without("shorts", "Colour", "black")),
    luma("tees", "I hate blue", "and no red either", holds=without("tees", "Colour", "blue", "red")),
    luma("I'm allergic to wool, need a jacket", holds=without("jackets", "Material", "wool")),
    luma("a black jacket", "not black, red", holds=of("jackets", Colour="red")),
    luma("jackets", "these aren't red", holds=of("jackets", Colour="red")),
    luma(
        "men's tops, but no hoodies", holds=every(lambda row: "men" in row.categories and HOODIES not in row.categories)
    ),
    luma("shorts instead of pants", holds=of("shorts")),
    luma("red tee", "what about blue?", holds=of("tees", Colour="blue")),
    luma("red tee under $30", "in green", holds=of("tees", below=30, Colour="green")),
    luma("pink tee", "any color is fine", holds=of("tees")),
    luma("pants in size 29", holds=of("pants", Sizes="29")),
    luma("shorts", "I wear a 36", holds=of("shorts", Sizes="36")),
    luma("extra large hoodie", holds=of(HOODIES, Sizes="xl")),
    home("cotton cushions", holds=of("cushions", material="cotton")),
    home("a lamp but not white", holds=without("lamps", "colour", "white")),
    home("mugs that are in stock", holds=every(lambda row: not row.has("stock", "0"))),
    home("green tea caddy", holds=first(lambda row: row.title == "Green Tea Caddy")),
    home("black fig candle", holds=first(lambda row: row.title == "Black Fig Candle")),
    fashion("black formal shoes for men", holds=of("formal shoes", baseColour="black", gender="men")),
    fashion("ladies handbag, not brown", holds=without("handbags", "baseColour", "brown")),
    fashion("white t shirt", "for women", holds=of("tshirts", baseColour="white|off white", gender="women")),
    fashion("nike sports shoes", "not nike", holds=every(lambda row: "nike" not in row.title.lower())),
    fashion("sunglases", holds=of("sunglasses")),
]
FOLLOW_UPS = [
    luma("jackets", "show me more", holds=lambda o: all_new(o) and of("jackets")(o)),
    luma("blue tees", "any others?", holds=lambda o: all_new(o) and of("tees", Colour="blue")(o)),
    luma("shorts", "I don't like these", holds=lambda o: all_new(o) and of("shorts")(o)),
    luma("pants", "more like the second one", holds=lambda o: all_new(o) and of("pants")(o)),
    luma("chaz hoodie", "do you have the first one in orange?", holds=first(lambda row: row.id == "MH01-Orange")),
    luma("red hoodie under $60", "now I need shorts", holds=lambda o: of("shorts")(o) and len(o.found) == 5),
    luma("men's hoodies under $50", "what about jackets?", holds=of("men", "jackets", below=50)),
    luma("yellow tanks", "start over. pants", holds=lambda o: of("pants")(o) and len(o.found) == 5),
    luma("tees", "how much is the first?", "thanks", "in blue?", holds=of("tees", Colour="blue")),
    luma(
        "shorts",
        "a tee in the same colour as the second one",
        holds=lambda o: of("tees", Colour=min(o.before[1].values["Colour"]))(o),
    ),
    home("mugs", "do you sell watering cans?", holds=first(lambda row: "Watering Can" in row.title)),
    home("rugs", "kettle", holds=first(lambda row: "Kettle" in row.title)),
    fashion("blue jeans", "actually, a wallet", holds=of("wallets")),
    luma("MH01-Gray", holds=first(lambda row: row.id == "MH01-Gray")),
    luma("red shorts", "do you have wj04-white?", holds=first(lambda row: row.id == "WJ04-White")),
    luma("chaz hodie", holds=first(lambda row: row.title == "Chaz Kangeroo Hoodie")),
    home("tea pot", holds=first(lambda row: "Teapot" in row.title)),
    home("birdfeeder", holds=first(lambda row: "Bird Feeder" in row.title)),
]
QUESTIONS = [
    luma("jackets", "how much is the third one?", holds=states(2, "Price")),
    home("rugs", "what's the last one made of", holds=states(-1, "material")),
    luma("pants", "which sizes does number 2 come in?", holds=states(1, "Sizes")),
    luma("tees", "the second one", "what colour is it?", holds=states(1, "Colour")),
    luma("tees", "does the first come in XXL?", holds=says("no")),
    luma("tees", "is the first one available in medium?", holds=says("yes")),
    luma("tees", "is the first one in stock?", holds=says("does not say")),
    luma("tees", "was the second one made in Portugal?", holds=says("do not know")),
    luma("jackets", "which is cheapest?", holds=lambda o: o.says(min(o.before, key=lambda row: row.price).title)),
    luma("pants", "compare the first and third", holds=lambda o: o.says(o.before[0].price, o.before[2].price)),
    luma("cheapest hoodie", "what is it made of?", holds=states(0, "Material")),
    home("harbour mug", "is the first one dishwasher safe?", holds=says("dishwasher")),
    home("lamps", "is the second one in stock?", holds=says("in stock")),
    home("lamps", "who makes the first one?", holds=states(0, "brand")),
    fashion("backpacks", "how much is the first one?", holds=says("does not give the price")),
    home("do you ship quickly?", holds=says("3 working days")),
    home("mugs", "can I send it back?", holds=says("30 days")),
    home("can I pay with PayPal", holds=says("Mastercard")),
    home("what are your opening hours?", holds=says("do not know")),
]
NOTHING_TO_SHOW = [
    luma("do you sell laptops?", holds=says("don't have it")),
    home("lamps", "do you have guitars", holds=says("don't have it")),
    luma("hoodie under $10", holds=says("nearest")),
    luma("leather jacket", holds=nothing),
    luma("hello there!", holds=nothing),
    luma("tees", "great, thanks a lot", holds=nothing),
    luma("are you a bot?", holds=says("automatic")),
    luma("I need a top", holds=lambda o: o.text.endswith("?") and len(o.suggestions) > 1),
]
CONVERSATIONS = [*PRICES, *VALUES, *FOLLOW_UPS, *QUESTIONS, *NOTHING_TO_SHOW]
