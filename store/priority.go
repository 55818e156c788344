package store

// The priorities of what must be fetched first. They lie above 1, where no model's score reaches.
const (
	ScoreSitemap = 1.5
	ScoreSeed    = 2
	ScoreExample = 2.5
	ScoreRevisit = 3 // and up
)

// MaxRedirects is the longest chain of redirects that a crawl fetches.
const MaxRedirects = 10
