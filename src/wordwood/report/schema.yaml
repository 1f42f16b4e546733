description: The results browser, reports/index.html. Its caps bound its size and the time to build it.
type: object
default: {}
properties:
  build:
    description: Whether `all` builds the browser.
    type: boolean
    default: true
  models:
    description: How many of a study's models get pages of their own. All are in the tables and sweeps.
    type: integer
    minimum: 0
    default: 100
  figures:
    description: How many models of each dataset get figures on their pages, beside the tables.
    type: integer
    minimum: 0
    default: 6
  images:
    description: How many test images each model lists.
    type: integer
    minimum: 0
    default: 6000
  thumbnails:
    description: How many test images of each dataset get a picture.
    type: integer
    minimum: 0
    default: 3000
  words:
    description: How many visual words the vocabulary page shows.
    type: integer
    minimum: 0
    default: 1000
  explanations:
    description: For how many of its worst mistakes a selected model shows where it looked.
    type: integer
    minimum: 0
    default: 4
  vote_maps:
    description: For how many test images a subwindows model shows its votes.
    type: integer
    minimum: 0
    default: 24
