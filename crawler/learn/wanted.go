package learn

import "github.com/forage/forage/crawler/learn/internal/wish"

// Wanted is the topic less what it rules out, and those of its words that name the subject. They are what to search for.
func (g *Goal) Wanted() (text string, words []string) {
	text, _ = wish.Split(g.Topic)
	return text, wish.Words(text)
}
