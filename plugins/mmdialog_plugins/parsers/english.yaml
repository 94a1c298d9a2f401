# The words that the `rules` parser knows. Phrases are separated by commas. Drawn-out letters count as one or two.
small_talk:
  farewell: >
    bye, byebye, goodbye, see you, see ya, cya, take care, farewell, goodnight, good night, have a nice, have a good, have a great,
    have a lovely, that's all, that is all, that's it, that's everything, that will be all, that'll be all, that'll do, all done,
    i'm done, i am done, all set, nothing else, gotta go, got to go, have to go, talk soon, catch you, until next time, so long,
    talk to you, speak soon, laters, ttyl, cheerio, ciao, adios, au revoir, tschüss
  thanks: >
    thanks, thank, thankyou, thx, thanx, thnx, thnks, tnx, thks, ty, tysm, tyvm, cheers, appreciate, appreciated, grateful,
    obliged, kudos, helpful, big help, great help, lifesaver, well done, good job, merci, danke, gracias, grazie, 🙏
  greeting: >
    hello, helo, hallo, hullo, hi, hiya, hey, heya, howdy, yo, sup, wassup, greetings, g'day, ahoy, aloha, good morning, good afternoon, good evening,
    good day, how are you, how are things, how're you, how do you do, how's it going, how is it going, how's your day, how have you been,
    what's up, nice to meet, pleased to meet, anyone there, anybody there, anyone here, anybody home, are you there,
    who are you, what can you do, hola, bonjour, salut, namaste, 👋
# These are small talk only where nothing but courtesy stands beside them: "nice", but not "nice trainers".
bare_small_talk:
  farewell: later
  thanks: ta
  greeting: morning, afternoon, evening, gm
  acknowledgement: >
    ok, okay, k, alright, great, perfect, cool, nice, lovely, awesome, brilliant, excellent, wonderful, fantastic, amazing, got it,
    sounds good, never mind, nevermind, no worries, lol, haha, 👍, 👌, 🙂, 😊, ❤
# What stands around small talk without asking for anything.
courtesy: >
  a, about, again, ah, all, already, always, am, an, and, any, anyway, are, around, assistance, assistant, awfully, be, been, best,
  bot, bud, buddy, bunch, but, care, chat, chatting, day, dear, did, do, does, doing, dude, effort, enjoy, even, ever, everybody,
  everyone, everything, exactly, fine, folks, for, friend, glad, going, good, guys, happy, has, have, heaps, help, helped, helping,
  here, hope, how, huge, i, i'll, i'm, i've, ideas, indeed, info, information, is, it, it's, job, just, kind, kindly, load, loads,
  lot, lots, love, madam, man, many, mate, me, meet, million, much, my, needed, next, night, no, now, of, oh, one, out, pal, partner,
  patience, quick, really, recommendation, recommendations, rest, right, rock, see, sir, so, soon, star, suggestion, suggestions,
  super, support, team, that, that's, the, them, then, there, these, this, those, time, tips, to, today, tomorrow, ton, tons, too,
  truly, u, very, wanted, was, weekend, well, were, what, with, world, wow, y'all, ya, you, you're, you've, your
# With one of these, a message asks for something, however politely it starts.
asking: >
  show, find, need, want, looking, look for, search, searching, after, buy, get, got any, sell, do you have, have you, i'd like,
  would like, recommend, suggest, more, another, other, others, anything else, what else, similar, same, instead, also, cheaper,
  bigger, smaller, different, like that, like this, like it, like the, go with, goes with, pair, match, matches, matching,
  what about, how about, price, cost, how much, not, under, over, see all, see more
# What follows one of these, up to the next punctuation, is what the user is grateful for.
grateful_for: >
  for the, for that, for this, for these, for those, for my, for your, for finding, for showing, for helping, love the, love these,
  love those, love my, in advance
# A question about shown products has one of these, and no word of `searching`.
questions: what, what's, which, how much, tell me, know, is, are, does
searching: >
  show, find, need, want, looking, search, do you have, have you, more, another, other, others, else, similar, same, instead,
  cheaper, cheapest, like that, like this, like it, like the, with, match, matches, what about, how about, is there, are there, any
pronouns: it, its, it's, this, that, they, them, these, those, their
places:
  1: first, 1st, number one, number 1
  2: second, 2nd, number two, number 2
  3: third, 3rd, number three, number 3
  4: fourth, 4th, number four, number 4
  5: fifth, 5th, number five, number 5
  last: last
  middle: middle
# Other ways to ask about the attribute whose name holds one of the phrases.
topics:
  - price, cost, costs, how much
  - colour, color, colours, colors, shade
  - material, materials, fabric, made of, made from
  - size, sizes
