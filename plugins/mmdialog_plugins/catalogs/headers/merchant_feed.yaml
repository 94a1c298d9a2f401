# Atom's name for a description, and other spellings.
description: [summary]
color: [colour]
