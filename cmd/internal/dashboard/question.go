package dashboard

import (
	"context"

	"github.com/forage/forage/cmd/internal/answer"
	"github.com/forage/forage/cmd/internal/inspect"
)

// listAnswers gives the chosen pages that best answer a question, as one listing with no more to come.
func listAnswers(ctx context.Context, view *inspect.View, question string, chosen inspect.Selection) (inspect.Listing, error) {
	const listed = 50
	found, err := answer.Find(ctx, view, answer.Request{Question: question, Selection: chosen, Limit: listed, Vectors: answer.Vectors(ctx, view)})
	listing := inspect.Listing{Pages: []inspect.Page{}, Found: len(found.Answers)}
	for _, a := range found.Answers {
		a.Page.Passage = a.Passage
		listing.Pages = append(listing.Pages, a.Page)
	}
	return listing, err
}
