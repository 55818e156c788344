# Build a corpus about one subject, from anywhere on the web:
#
#     forage crawl --config topic.yaml
#
# The keys are the flags of `forage crawl --help`. A flag on the command line wins over its key here.
# Relative paths start from this file's folder.

dir: bees

# A list of URLs, or the name of a file with one a line.
seeds:
  - https://a.example/bees
  - https://b.example/hives

# Leave this out to get more pages like the seeds.
topic: bees beekeeping honey

# Stop at 2,000 wanted pages, after six hours, or when under one recent page in twenty is wanted.
max-relevant: 2000
max-time: 6h
stop-below: 0.05

# No site gets to fill the corpus.
max-pages-per-site: 300

# Regular expressions go in single quotes, which keep their backslashes.
deny:
  - '/(login|cart)\b'
  - '[?&]print='

# Tell site owners who is asking.
user-agent: Forage (+https://c.example/about-our-crawl)
