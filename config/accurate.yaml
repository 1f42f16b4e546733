# The most accurate features that need no download. Point `images` at a folder with a subfolder a class.
# docs/choosing.md has the measurements behind it.
datasets:
  photos:
    images: data/photos

# `encoding: [fisher, pretrained]` compares them with a network.
features: {encoding: fisher}

svm: {c: cv}
forest: {split: oblique, trees: 100, depth: 17}

select: true      # choose on training images, then export the winner, refitted on all the images
