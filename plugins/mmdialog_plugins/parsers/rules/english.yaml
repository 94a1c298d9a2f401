# The words that the `rules` parser knows. Phrases are separated by commas, and apostrophes do not count.
# The longest phrase wins. One may stand in several lists. Beside a word that it stands next to in a product's
# title, as in "first aid" or "picture frame", it is a search word like any other, unless it is grammar.
cues:
  grammar: >
    a, about, also, am, an, and, any, are, as, at, be, because, been, being, but, by, could, did, do, does, doing, don't, for, from, had, has,
    have, having, he, her, here, his, how, i, i'd, i'll, i'm, i've, if, in, into, is, isn't, it, it's, its, me, might, must, my, nor, not, of,
    on, or, our, please, she, should, so, some, than, that, that's, the, their, them, then, there, there's, these, they, they're, this, those,
    to, u, ur, us, was, we, we're, were, what, what's, when, where, whether, which, who, whose, why, will, with, would, ya, you, you'd, you're, you've, your
  filler: >
    able, absolutely, acceptable, actually, advice, again, ah, all, almost, already, although, always, anyone, anyway, appreciate it if, i'd appreciate, would appreciate, around, as long as,
    ask, asking, assist, assistance, assistant, awfully, before, best, better, bit, bot, both, bought, browse, bud, buddy, bunch, can, can't, cannot,
    certain, chance, chat, chatting, check, check out, choice, choices, choose, come, comes, consider, considering, currently, dear, decent, decide, decision,
    decisions, definitely, detailed, please display, you display, feel free, dude, each, effort, either, enough, er, erm, even, ever, everybody, everyone, everything, exactly, excellent,
    fairly, feel, few, fine, folks, friend, give, given, glad, go, going, good, goods, got, guess, guys, happy, heaps, help, helped, helping, high quality, hm,
    hmm, honestly, hope, hoping, huge, i like, i love, idea, ideas, ideally, image, images, indeed, item, items, just, kind, kind of, kindly, kinds, know, let, let's,
    let me, list, little bit, loads, look, looks, lot, lots, love, madam, made, make, making, many, mate, may, maybe, mean, meant, mind, much, new, no idea, normal, not sure,
    oh, only, option, options, pair of, pal, particular, perhaps, photo, photos, pic, pick, picture, pictures, pls, plz, possible, possibly, prefer, preferable,
    preferably, preference, present, pretty, probably, product, products, provide, provided, quality, quite, rather, really, really like, recommendation,
    recommendations, right now, said, satisfactory, say, see, seem, seems, selection, simply, sir, slightly, sorry, sort, sort of, specific, still, stuff, style, styles,
    such, suggestion, suggestions, suit, suitable, suits, sure, take, tell, thing, things, think, thinking, though, today, too, truly, try, trying, type, types, uh, um,
    unsure, very, view, wait, way, well, wondering, wonder, work, works, wow, accept, satisfied, pleased, for it, to go with it, to go with them, least, less, anymore, likes, loves, prefers, wears, makes, thought, possibility, requirement, requirements, mentioned, use, deal, deals, gift, gifts, y'all, yet, don't you, do you not, why not, not only, don't know, do not know,
    can't find, cannot find, not bad, sku, item number, product number, model number, code, spend, paying, to pay, willing, afford, range, keep, stay, wear
  # Between a negation and what it is about.
  transparent: >
    a, an, any, anything, be, by, colour, color, from, in, is, it, like, likes, love, made, me, need, of, one, ones, please, really, much, very, those, these, do, wears, wants, go for, care for, i'd like,
    need a, need an, wear a, wear an, in a, in an, interested in, been, have, has, anything in, it's, they're, shade, fabric, material, see, show, something, that, that's,
    them, to, too, want, with, wear, get, buy, more, size, brand, are, looking for, at all, have any
  negation: >
    no, not, non, don't, do not, doesn't, does not, isn't, aren't, never, nothing, none, neither, without, except, except for, excluding, exclude, apart from,
    other than, besides, anything but, everything but, all but, rather than, instead of, avoid, skip, minus, hate, dislike, don't like, do not like,
    don't really like, not keen on, not fond of, not a fan of, not into, can't stand, can't wear, can't have, allergic to, sick of, tired of, no more,
    shouldn't, mustn't, won't wear, wouldn't, leave out, rule out, get rid of, lose the, stay away from, already have, already own, already got, got enough,
    hates, hated, dislikes, disliked, avoids, avoiding, detest, detests, loathe, loathes, didn't, did not, can't do, cannot stand, cannot wear, never wear, never wears,
    not big on, not crazy about, no fan of, fed up with, bored of, bored with, steer clear of, anything besides, aside from, bar, sans, cut out, filter out, take out,
    hide, unless, not interested in, no interest in, prefer not, rather not
  # Before "not", these make a complaint about what was shown.
  complaining: that's
  # A plain word before one of these describes what is wanted, and does not name it.
  any_thing: one, ones, gift, gifts, present, presents, thing, things, stuff, item, items, product, products, ideas, gear, essentials, wear
  abandoning: forget, forget about, scrap, drop, ignore, never mind the
  universal: any, anything, everything, every, all, whatever
  negation_after: >
    is out, are out, is not for me, isn't for me, is not my, isn't my, won't do, won't work, doesn't work, doesn't suit, does not suit, is a no, is no good,
    is not an option, isn't an option, is not what, is ugly, makes me, gives me, washes me out, is too, are too, is itchy, is boring, looks bad, is a no go, no thanks
  indifference: >
    doesn't matter, does not matter, no matter, don't care, do not care, don't mind, do not mind, not a concern, not important, isn't important, no object,
    not an issue, isn't an issue, no issue, no limit, no preference, can be anything, whatever, regardless, forget, forget about, ignore, remove, drop, never mind the,
    scrap, lift, doesn't have to be, does not have to be, don't have to be, doesn't need to be, needn't be, need not be, not necessarily,
    not fussed, not bothered, not picky, flexible, open to, no budget, no price limit
  excess: too
  adding: also, too, as well, or, add, include, including, plus
  # The user wants to be shown products.
  asking: >
    show, find, need, needs, want, wants, wanted, wanna, looking, looking for, look for, search, searching, i'm after, i am after, buy, buying, purchase,
    shopping for, get, got any, sell, carry, stock any, do you stock, do you have, do u have, have you, you have, you got, you do, i'd like, would like, recommend, suggest,
    is there, are there, interested in, give me, offer, have any, also need, also want, also looking for, and a, and an, and some
  # The message goes on from the last one.
  continuing: what about, how about, same, same for, and for, make it, make that
  refining: something, anything, one, ones, any, only, just, preferably, ideally, with, in, but, must, should, has to, needs to, version, make it, make that, prefer
  restarting: >
    start over, start again, new search, forget that, forget it, forget those, forget them, forget all that, scratch that, never mind, nevermind, something completely different,
    different question, changed my mind, change of plan, reset, moving on, by the way, separately, switch to
  switching: also need, also want, also looking for, and a, and an, and some, now, instead, next, actually, on second thought, on second thoughts
  more: >
    more, another, other, others, else, different, next, further, alternative, alternatives, additional, change, keep going, go on, is that all, is that it, the rest,
    none of these, none of those, none of them, not these, not those
  rejecting: >
    no, nope, nah, not, don't, none, neither, hate, dislike, don't like, do not like, don't really like, not keen on, not fond of, not a fan of, isn't, aren't, ugly
  like: like, similar, similar to, alike, comparable, resembles, resembling, along the lines of, same style, same kind, same sort, same type, same thing
  pairing: goes with, go with, goes well with, go well with, get with, wear with, pair with, pairs with, combine with, would complete, would complement
  same: same, matching, match, matches
  cheapest: >
    cheapest, cheap, least expensive, lowest price, lowest priced, lowest cost, low price, low priced, low cost, most affordable, affordable, inexpensive,
    budget friendly, on a budget, on a tight budget, best price, not expensive, not too expensive, nothing expensive, nothing too expensive, costs least, costs the least,
    cost the least, low to high, sort by price
  dearest: most expensive, dearest, priciest, highest price, highest priced, costs most, costs the most, cost the most, high to low, top of the range, most pricey
  cheaper: >
    cheaper, less expensive, more affordable, lower price, lower priced, costs less, cost less, for less, too expensive, too pricey, too dear, too much, bit expensive,
    bit pricey, bit steep, bit much, not so expensive, not as expensive, less pricey, less costly, over my budget, out of my budget, out of my price range, can't afford, spend less,
    less than that, less than this, less than these, less than those, less money, go lower
  dearer: more expensive, dearer, pricier, higher price, higher priced, costs more, cost more, higher end, more premium, too cheap, spend more
  in_stock: in stock, available now, not sold out, nothing sold out, not out of stock, nothing out of stock, ready to ship
  on_sale: on sale, discounted, on discount, on offer, reduced, on clearance, marked down, sale items, any discounts, special offers
  question: how much, how many, how long, how often, tell me, tell me about, tell me more, know, wondering, whether
  # A question, if no search word comes before it in its clause.
  question_word: what, what's, which, how, why, when, where, who
  # A question, if it comes first in its clause.
  yes_or_no: is, are, does, do, can, will, would, has, could, was
  choosing: which one, which ones, which of, which is, which are, which has, which have, which would
  which: which, which is, which are, which has, which have, which would, which one, which ones, which of, of these, of those, of them, among these, among them
  comparing: compare, comparison, compared, difference, differences, differ, versus, vs, between, better, different from
  describing: >
    tell me about, tell me more, more about, describe, description, details, more details, detail, info, more info, information, more information, features, specs,
    know more, link, i'll take, i will take, i'll buy, i'll have, i'll go with, i'll go for, add to cart, add to basket
  obtaining: come in, comes in, available in, come with, have, get, also in, too
  pronoun: it, its, it's, this, that, this one, that one
  plural_pronoun: they, they're, them, these, those, their, both, each, the two, these two, those two, all of them, either, of these, of those, of them
  affirming: yes, yeah, yea, yep, yup, sure, ok, okay, alright, please, go ahead, go on, show it, why not
  # What follows, up to the next punctuation, is what the user is grateful for.
  grateful_for: >
    for the, for that, for this, for these, for those, for my, for your, for finding, for showing, for helping, for all, love the, love these, love those, love my, in advance
  size_follows: size, sizes, sized, in, in a, in an, wear, wear a, wear an, take a, take an, i'm a, i'm an, i am a, i am an, waist, need a, need an, about, about a, about an
  # A plain word after one of these describes what is wanted.
  describing_next: something, anything, with, be, more, has, have, for, for my, for the
  # Before a word that is not what the user wants to buy: "a case for my phone".
  preposition: for, with, to, on, from, under, like, than, match, matching, matches, without
  connector: or, and, nor
small_talk:
  farewell: >
    bye, byebye, goodbye, see you, see ya, cya, take care, farewell, goodnight, good night, have a nice, have a good, have a great, have a lovely, that's all, that is all,
    that's it, that's everything, that will be all, that'll be all, that'll do, all done, i'm done, i am done, all set, nothing else, gotta go, got to go, have to go,
    talk soon, catch you, until next time, so long, talk to you, speak soon, laters, ttyl, cheerio, ciao, adios, au revoir, tschüss
  thanks: >
    thanks, thank, thank you, thankyou, thx, thanx, thnx, thnks, tnx, thks, ty, tysm, tyvm, cheers, appreciate, appreciated, grateful, obliged, kudos, helpful, big help, great help,
    lifesaver, well done, good job, merci, danke, gracias, grazie
  acknowledgement: no thanks, no thank you
  greeting: >
    hello, helo, hallo, hullo, hi, hiya, hey, heya, howdy, yo, sup, wassup, greetings, g'day, ahoy, aloha, good morning, good afternoon, good evening, good day, how are you,
    how are things, how is everything, how're you, how do you do, how's it going, how is it going, how's your day, how have you been, what's up, nice to meet, pleased to meet,
    anyone there, anybody there, anyone here, anybody home, are you there, hola, bonjour, salut, namaste
  introduction: >
    who are you, what are you, what can you do, what do you do, how does this work, are you a bot, are you a robot, are you human, are you a human, are you real,
    are you a real person, your name, can you help, i need help, i need some help
# These are small talk only where no search word stands beside them: "nice", but not "nice trainers".
bare_small_talk:
  farewell: later
  thanks: ta
  greeting: morning, afternoon, evening, gm
  introduction: help
  acknowledgement: >
    ok, okay, k, alright, great, perfect, cool, nice, lovely, awesome, brilliant, excellent, wonderful, fantastic, amazing, got it, sounds good, never mind, nevermind,
    no worries, lol, haha, yes, yeah, yea, yep, fair enough, just looking, just browsing
signs: {👋: hello, 🙏: thanks, 👍: ok, 👌: ok, 🙂: ok, 😊: ok, ❤: ok, "#": "number ", w/o: without}
places:
  1: first, 1st, number one, number 1, no 1, option 1, item 1, top one, former, on the left
  2: second, 2nd, number two, number 2, no 2, option 2, item 2
  3: third, 3rd, number three, number 3, no 3, option 3, item 3
  4: fourth, 4th, number four, number 4, no 4, option 4, item 4
  5: fifth, 5th, number five, number 5, no 5, option 5, item 5
  6: sixth, 6th, number 6
  7: seventh, 7th, number 7
  8: eighth, 8th, number 8
  9: ninth, 9th, number 9
  10: tenth, 10th, number 10
  last: last, final, bottom one, latter, on the right
  last but one: second to last, second last, next to last, last but one, penultimate
  middle: middle
  first two: first two, first 2, top two, top 2, 1 and 2
  first three: first three, first 3, top three, top 3
  last two: last two, last 2
# An attribute is of one of these kinds if its key ends with one of the words, as "baseColour" does.
keys:
  colour: colour, color, colours, colors, farbe, couleur, colore, cor, kleur
  size: size, sizes, grösse, größe, taille, talla, taglia, maat
  material: material, materials, fabric, composition, matière
  brand: brand, brands, manufacturer, marke, marque, marca
  audience: gender, sex, audience, department
  pattern: pattern
  season: season
  occasion: occasion, usage
  author: author, artist
  rating: rating
  weight: weight
# After one of these, a lone digit is a place in the list.
before_a_place: compare, difference between, differences between, price of, how much is, more about, tell me about, more like, vs, versus
# How a user names a field.
topics:
  price: price, prices, priced, pricing, cost, costs, how much, budget, how expensive, price limit, price range, no budget, no price limit, money
  stock: stock, available, availability, sold out, out of stock, available in
  colour: colour, color, colours, colors, coloured, colored, shade
  size: size, sizes, sizing, how big
  material: material, materials, fabric, made of, made from, made out of, composition
  brand: brand, brands, who makes, who made, manufacturer, maker
  audience: gender
  pattern: pattern, patterns
  season: season
  occasion: occasion, usage
  author: author, who wrote, artist
  rating: rating, ratings, rated, reviews, stars
  weight: weight, weigh, weighs, how heavy
# Values that a user may want though the catalog lacks them. Those on one line are the same.
values:
  colour: [
    black, white, "grey, gray", red, blue, green, yellow, orange, pink, purple, brown, beige, navy, teal, turquoise, maroon, burgundy, violet,
    lavender, magenta, khaki, "gold, golden", silver]
  material: [cotton, "wool, woollen, woolen", leather, silk, linen, denim, cashmere, polyester, nylon, suede, velvet, "wood, wooden", metal, ceramic,
    "spandex, elastane"]
  size: [
    "xxs, 2xs", "xs, extra small, x small", "s, small", "m, medium, med", "l, large", "xl, extra large, x large", "xxl, 2xl, xx large, 2x",
    "xxxl, 3xl, 3x", "4xl, xxxxl"]
  audience: [
    "men, menswear, man, male, gents, gentlemen, for guys, for him, husband, boyfriend, dad, father, brother",
    "women, womenswear, ladieswear, woman, female, ladies, lady, for her, wife, girlfriend, mom, mum, mother, sister",
    "boys, son", "girls, daughter", "kids, kidswear, children, child", unisex]
# A value that takes in others.
families:
  wood: oak, pine, beech, birch, ash, walnut, teak, acacia, cedar, maple, mahogany, bamboo, hardwood, plywood
  metal: steel, iron, aluminium, aluminum, brass, copper, zinc, tin, bronze, titanium
  ceramic: stoneware, porcelain, earthenware, terracotta
  wool: merino, lambswool
  blue: navy, cobalt
  red: crimson, scarlet
  grey: charcoal
# Names of one kind of product.
synonyms: [
  "t-shirt, tee, tee shirt", "pants, trousers", "sneakers, trainers, sports shoes", "sweater, jumper, pullover", "tank, tank top", "sofa, couch",
  "backpack, rucksack", "hoodie, hoody, hooded sweatshirt", "phone, cell phone, mobile phone, smartphone", "tv, television",
  "fridge, refrigerator", "faucet, tap", "flashlight, torch", "diaper, nappy", "jewellery, jewelry", "pyjamas, pajamas", "bra, sports bra",
  "sunglasses, shades", "perfume, fragrance", "watch, wristwatch"]
# Where the catalog lacks one of these words, it is searched for the others of its line.
near_synonyms: [
  "hat, cap, beanie", "coat, jacket, parka, windbreaker, anorak", "sweater, sweatshirt, pullover, jumper", "pillow, cushion", "carpet, rug", "cup, mug",
  "blanket, throw", "purse, handbag", "earbuds, earphones, headphones, headset", "laptop, notebook", "soda, cola, lemonade", "pot, planter"]
# What a question about the shop is about.
shop_topics:
  delivery: >
    ship, ships, shipped, shipping, deliver, delivers, delivery, delivered, postage, dispatch, courier, arrive, arrives, get here, will i get, will i receive, do i get it, send to, post to
  returns: return, returns, returning, returned, refund, refunds, refunded, exchange, exchanges, send it back, send back, send them back, send something back, money back
  payment: payment, payments, what cards, which cards, take cards, accept cards, take card, by card, take cash, pay, pay with, pay by, paypal, credit card, credit cards, debit card, visa, mastercard, amex, klarna, instalments, installments, checkout, invoice
  orders: my order, an order, track my, tracking number, order status, my parcel, my package, cancel
  hours: opening hours, opening times, your hours, store hours, business hours, are you open, you open, you close, what time
  contact: contact you, contact, phone number, your email, email you, call you, customer service, customer support, speak to, talk to, a human, a real person, an agent, complaint
  location: where are you, your address, located, physical store, physical shop, visit you, your store, your shop
  warranty: warranty, guarantee
  coupons: coupon, coupons, discount code, promo code, voucher, student discount, loyalty
  gifts: gift wrap, gift wrapping, giftwrap
prices:
  at_most: >
    up to, upto, at most, max, maximum, maximum of, max of, within, budget, budget of, budget is, budget to, limit, limit is, limit of, limit to, capped at, <=, ≤
  below: under, below, less than, lower than, cheaper than, beneath, <
  at_least: at least, min, minimum, minimum of, starting at, starting from, upwards of, >=, ≥
  above: over, above, more than, higher than, greater than, exceed, exceeding, beyond, past, more expensive than, pricier than, dearer than, >
  about: around, about, approximately, roughly, approx, near, close to, circa, ~
  at_most_after: or less, or under, or below, or cheaper, or lower, and under, and below, max, maximum, tops, at most, at the most, budget, limit, to spend
  at_least_after: or more, or above, or over, or higher, and up, and above, and over, plus, minimum, min, at least, upwards, +
  currencies: >
    $, €, £, ¥, ₹, ₽, ₺, ₩, dollars, dollar, bucks, usd, euros, euro, eur, quid, gbp, rupees, rupee, rs, inr, yen, cad, aud, chf, kr, sek, nok, dkk, zł, pln
  hundredths: cents, cent, ¢, pence, p
  # What may stand between a negation and the limit that it turns round: "don't want to spend more than".
  transparent: >
    want, wanna, to, spend, spending, pay, paying, go, going, afford, be, cost, costs, costing, it, that, is, priced, anything, really, much, any, looking, willing,
    prepared, like, need, me, show, a, one, them, should, can, for
  negation: no, not, nothing, never, none, don't, dont, can't, cant, cannot, won't, wont, mustn't, shouldn't, doesn't, without
  # After one of these, a bare number is a price, or is none.
  money_talk: price, priced, prices, cost, costs, costing, budget, spend, pay, afford
  measures: size, sizes, age, ages, aged, waist, rated, rating, number, length, width, height
  # A message of these and a number moves the limit that was set before.
  moving: ok, okay, fine, actually, then, make it, make that, what about, how about, try, say, go to, raise it to, maybe
  # A number before one of these is no price.
  units: >
    in, inch, inches, ", ', ft, foot, feet, mm, cm, m, meter, meters, metre, metres, km, mile, miles, yard, yards, lb, lbs, oz, ounce, ounces, g, grams, kg, kilo, kilos, ton, tons,
    ml, l, liter, liters, litre, litres, gal, gallon, gallons, qt, quart, v, volt, volts, w, watt, watts, amp, amps, mah, btu, psi, hp, rpm, lumens, gauge, hz, ghz, mb, gb, tb, mp,
    pack, piece, pieces, pcs, count, x, sq, cu, year, years, month, months, week, weeks, day, days, hour, hours, minutes, people, person, stars, star, degrees, percent, "%", pages, calories, cups
# Each unit in the first of its line, for limits such as "at least 512GB".
measures: [
  {gb: 1, tb: 1000, mb: 0.001},
  {cm: 1, mm: 0.1, m: 100, in: 2.54, ft: 30.48},
  {g: 1, kg: 1000, lb: 453.6, oz: 28.35},
  {ml: 1, l: 1000, gal: 3785},
  {watt: 1}, {volt: 1}, {mah: 1}, {hz: 1}, {page: 1}, {star: 1}]
