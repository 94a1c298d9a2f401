"""Whole-catalog search beside BM25: python -m tests.benchmarks.search RUN [--colour ATTRIBUTE] [KEY=VALUE]...

The requests are generated, in wordings that the shop's simulator does not use. Tune on `--split valid` only.
"""

import re
from collections import defaultdict
from random import Random

import bm25s
import click
import snowballstemmer

import mmdialog

WORDINGS = {
    "valid": ["could I get {}", "{} would be great", "got any {} in stock?", "we're shopping for {}", "list {}"],
    "test": [
        "any chance you carry {}?",
        "my sister asked me to pick up {}",
        "hunting for {} today",
        "point me to {}",
        "{} - whatever's available",
        "recommend {}",
        "where would I find {}?",
        "I'd love {}",
        "got {}?",
        "need to order {} asap",
    ],
}


def by_kind_and_colour(products, colour, rng, count=100):
    """Requests such as "red t-shirts for men". Every pair that five products have is equally likely."""
    shelves = defaultdict(list)
    for product in products:
        shelves[product.taxonomy[-1], product.attributes.get(colour, "na")].append(product)
    pairs = sorted(pair for pair, shelf in shelves.items() if len(shelf) >= 5 and pair[1] != "na")
    for kind, shade in rng.sample(pairs, min(count, len(pairs))):
        wearer = rng.choice(shelves[kind, shade]).attributes.get("gender")
        for_whom = f" for {wearer}" if wearer in ("men", "women") and rng.random() < 0.5 else ""
        yield f"{shade} {kind.replace('tshirt', 't-shirt')}{for_whom}", {each.id for each in shelves[kind, shade]}


def by_name(products, rng, count=100):
    """A title in lower case: whole, less a word, or in another order. Any product with those words is right."""
    titles = {product.id: re.findall(r"[\w'-]+", product.title.lower()) for product in products}
    for product in rng.choices(products, k=count):
        words = titles[product.id]
        if (change := rng.randrange(3)) and len(words) > 2:
            kept = rng.sample(range(len(words)), len(words) - (change == 1))
            words = [words[place] for place in (sorted(kept) if change == 1 else kept)]
        exact = {id_ for id_, title in titles.items() if set(title) == set(words)}
        yield " ".join(words), exact or {id_ for id_, title in titles.items() if set(words) <= set(title)}


def keyword_search(products):
    """BM25 over all of a product's text, with English stems and stop words."""

    def tokens(texts):
        plain = [text.replace("-", "") for text in texts]
        return bm25s.tokenize(plain, stemmer=snowballstemmer.stemmer("english"), return_ids=False, show_progress=False)

    index = bm25s.BM25()
    index.index(tokens([f"{each.description} {' '.join(each.taxonomy)}" for each in products]), show_progress=False)
    return lambda text: [products[row].id for row in index.retrieve(tokens([text]), k=5, show_progress=False)[0][0]]


@click.command()
@click.argument("run")
@click.argument("overrides", nargs=-1)
@click.option("--colour", help="The attribute that holds a product's colour.")
@click.option("--split", type=click.Choice(list(WORDINGS)), default="valid")
@click.option("--show-misses", is_flag=True)
def main(run, overrides, colour, split, show_misses):
    assistant = mmdialog.load(run, overrides)
    products, rng = list(assistant.catalog.products()), Random(split)
    systems = {
        "assistant": lambda text: [each.id for each in assistant.reply([{"speaker": "user", "text": text}]).items],
        "BM25": keyword_search(products),
    }
    tasks = {"named product is first": (list(by_name(products, rng)), WORDINGS[split], 1)}
    if colour:
        requests = list(by_kind_and_colour(products, colour, rng))
        tasks["top five of the right kind and colour"] = requests, WORDINGS[split], 5
        tasks["the same, with no words around the request"] = requests, ["{}"], 5
    for task, (requests, wordings, depth) in tasks.items():
        asked = [(rng.choice(wordings).format(thing), right) for thing, right in requests]
        for name, search in systems.items():
            hits = [len(right.intersection(search(text)[:depth])) / depth for text, right in asked]
            print(f"{task}: {name} {sum(hits) / len(hits):.3f}")
            for (text, _), hit in zip(asked, hits, strict=True):
                if show_misses and name == "assistant" and hit < 0.5:
                    print("   ", text, "->", [assistant.catalog[each].description for each in search(text)[:1]])


if __name__ == "__main__":
    main()
