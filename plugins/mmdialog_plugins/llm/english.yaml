# The words with which the `llm` writer checks a rewording.
# They state no fact, so a model may add them.
neutral: >
  a about also an and another are as at be brand by can choice choose color colors colour colours come comes consider cost costs could
  course find for found glad go going happy has have help here here's hope i i'd i'm i've if in is it it's its just like look looking
  made material materials may me might of offer option options or our pick picked please price priced product products see show size
  sizes start starting suggest sure take thank thanks that that's the there there's this to try we we've which will with would you
  you'll your
# A sentence with one of these is kept word for word, since a small change could turn it round.
negating: >
  no not none nothing never neither nor cannot can't don't doesn't isn't aren't won't without except excluding leaving out non false
  sorry lack lacks unknown unavailable nearest closest instead only
# One of these is a part of the number after it: "under $40" is not "$40".
limiting: under over below above from to until than least most
