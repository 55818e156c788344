package markup

import "strings"

// Passages gives what the page's own records say at length, such as a recipe's ingredients, an answer or a product's
// description. Each passage is the text of one property. It leaves out what others say: reviews and comments.
func (p *Page) Passages() (passages []string) {
	const maxSubjects = 20 // A page with more is a listing.
	subjects := p.items().subjects()
	f := flattener{page: p, budget: pageBudget}
	for _, it := range subjects[:min(len(subjects), maxSubjects)] {
		if it.typeWithin("Person", "Organization", "Review", "Comment") != "" && it.typeWithin("Question") == "" {
			continue
		}
		for _, field := range f.fields(it) {
			if isPassage(field.Name) {
				passages = append(passages, strings.Join(field.Values, "\n"))
			}
		}
	}
	return passages
}

func isPassage(name string) bool {
	switch name {
	case "description", "abstract", "text", "articleBody", "acceptedAnswer.text", "mainEntity.name", "mainEntity.acceptedAnswer.text",
		"responsibilities", "qualifications", "skills", "jobBenefits":
		return true
	}
	return shapeOf(name) == steps
}
