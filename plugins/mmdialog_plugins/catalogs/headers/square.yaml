# The names in older exports.
Categories: [Category]
Square Online Item Visibility: [Visibility]
