# Find every page of one type on a list of sites, from a few labelled examples:
#
#     forage crawl --config page-type.yaml
#
# The keys are the flags of `forage crawl --help`. A flag on the command line wins over its key here.
# Relative paths start from this file's folder.

dir: courses

# One home page a line.
seeds: sites.txt

# A CSV with url and label columns. About twenty pages a label are a good start.
labels: examples.csv
target: [course]

# Stay on the seeds' domains, and read their sitemaps too.
scope: domain
sitemaps: true

# No page budget: go on until no queued link looks promising.
max-pages: 0
min-link-score: 0.02

# Run pages in Chromium when they arrive as empty shells.
render: auto

# When this file is run again, fetch the pages anew that are over a month old.
revisit: 30d
