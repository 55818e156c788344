package dashboard

import (
	"context"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/control/answer"
)

// listAnswers gives the chosen pages that best answer a question, as one listing with no more to come.
func listAnswers(ctx context.Context, view *control.View, question string, chosen control.Selection) (control.Listing, error) {
	const listed = 50
	found, err := answer.Find(ctx, view, answer.Request{Question: question, Selection: chosen, Limit: listed, Vectors: answer.Vectors(ctx, view)})
	listing := control.Listing{Pages: []control.Page{}, Found: len(found.Answers)}
	for _, a := range found.Answers {
		listing.Pages = append(listing.Pages, a.Page)
	}
	return listing, err
}
