package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/linkgraph"
)

const (
	kmeansStarts    = 5
	kmeansMaxRounds = 50
	clusterTerms    = 50
)

// Cluster is a group of similar pages.
type Cluster struct {
	Pages []int          // places in the input, the most typical first
	Terms []Contribution // what most sets its centroid apart from the mean page, strongest first
}

// KMeans groups pages into k clusters by tensor similarity, and returns them largest first. It keeps the best of
// several k-means++ starts. Of the options, Space, Features and Weight apply.
func KMeans(ctx context.Context, pages []extract.Terms, k int, o Options) ([]Cluster, error) {
	if len(pages) == 0 {
		return nil, errors.New("the input has no pages to cluster")
	}
	if k < 1 || k > min(len(pages), MaxLabels) {
		return nil, fmt.Errorf("cannot make %d clusters of %d pages: give -k from 1 to %d", k, len(pages), min(len(pages), MaxLabels))
	}
	w, vectors, err := weighAll(ctx, pages, o.WithDefaults())
	if err != nil {
		return nil, err
	}
	var best *clustering
	for start := range kmeansStarts {
		c := &clustering{weighting: w, vectors: vectors, homes: make([]int, len(pages)), fits: make([]float64, len(pages))}
		c.seed(k, rand.New(rand.NewPCG(1, uint64(start))))
		if err := c.settle(ctx); err != nil {
			return nil, err
		}
		if best == nil || sum(c.fits) > sum(best.fits) {
			best = c
		}
	}
	return best.clusters(), nil
}

func weighAll(ctx context.Context, pages []extract.Terms, o Options) (*Weighting, []Vector, error) {
	t, err := trainingTensor(ctx, pages, o)
	if err == nil && o.Weight == WeightAuthority {
		err = t.rankTerms(ctx, linkgraph.Tolerance)
	}
	if err != nil {
		return nil, nil, err
	}
	return t.weigh(ctx, o)
}

// clustering is one run of spherical k-means.
type clustering struct {
	weighting *Weighting
	vectors   []Vector
	centroids []Dense
	homes     []int     // by page: its centroid
	fits      []float64 // by page: its similarity to that
}

// seed draws each centroid with a chance in proportion to a page's squared distance from those drawn before.
func (c *clustering) seed(k int, random *rand.Rand) {
	squares := make([]float64, len(c.vectors))
	for page, v := range c.vectors {
		squares[page] = v.squaredLength()
	}
	distances := slices.Clone(squares)
	for range k {
		chosen, left := 0, random.Float64()*sum(distances)
		for ; chosen < len(distances)-1 && left >= distances[chosen]; chosen++ {
			left -= distances[chosen]
		}
		centroid := make(Dense, c.weighting.Len())
		centroid.Add(c.vectors[chosen], 1)
		c.centroids = append(c.centroids, centroid)
		for page, v := range c.vectors {
			distances[page] = min(distances[page], max(0, squares[page]+squares[chosen]-2*centroid.Dot(v)))
		}
	}
}

// settle moves pages and centroids in turn, until fewer than one page in a thousand changes its cluster.
func (c *clustering) settle(ctx context.Context) error {
	for round := range kmeansMaxRounds {
		before := slices.Clone(c.homes)
		if err := parallel(ctx, len(c.vectors), c.assign); err != nil {
			return err
		}
		if err := parallel(ctx, len(c.centroids), c.center); err != nil {
			return err
		}
		moved := where(upTo(len(before)), func(page int) bool { return before[page] != c.homes[page] })
		if round > 0 && len(moved)*1000 < len(before) {
			break
		}
	}
	return nil
}

func (c *clustering) assign(page int) {
	c.fits[page] = math.Inf(-1)
	for i, centroid := range c.centroids {
		if fit := centroid.Dot(c.vectors[page]); fit > c.fits[page] {
			c.homes[page], c.fits[page] = i, fit
		}
	}
}

// center makes a centroid the sum of its pages, with each block at the length that it has in a page. The dot product
// with it is then the tensor similarity.
func (c *clustering) center(i int) {
	centroid, terms := c.centroids[i], c.weighting.words.terms
	clear(centroid)
	for _, page := range c.members(i) {
		centroid.Add(c.vectors[page], 1)
	}
	var squares, scales [extract.NumBlocks]float64
	for column, x := range centroid {
		squares[terms[column].Block()] += float64(x * x)
	}
	for b := range scales {
		scales[b] = math.Sqrt(c.weighting.lengths[b] / cmp.Or(squares[b], 1))
	}
	for column := range centroid {
		centroid[column] *= float32(scales[terms[column].Block()])
	}
}

func (c *clustering) members(i int) []int {
	return where(upTo(len(c.homes)), func(page int) bool { return c.homes[page] == i })
}

// clusters leaves out a centroid with no page, which happens when fewer than k pages differ.
func (c *clustering) clusters() []Cluster {
	var all []Cluster
	for i := range c.centroids {
		if pages := c.members(i); len(pages) > 0 {
			slices.SortStableFunc(pages, func(a, b int) int { return cmp.Compare(c.fits[b], c.fits[a]) })
			all = append(all, Cluster{pages, c.topTerms(pages)})
		}
	}
	slices.SortStableFunc(all, func(a, b Cluster) int { return cmp.Compare(len(b.Pages), len(a.Pages)) })
	return all
}

func (c *clustering) topTerms(pages []int) []Contribution {
	excess := make(Dense, c.weighting.Len())
	for _, page := range pages {
		excess.Add(c.vectors[page], 1/float64(len(pages)))
	}
	if len(pages) < len(c.vectors) {
		for _, v := range c.vectors {
			excess.Add(v, -1/float64(len(c.vectors)))
		}
	}
	var top []Contribution
	for column, x := range excess {
		if c.weighting.authority {
			x = -x // the weights are logarithms of fractions
		}
		if x > 0 {
			top = append(top, Contribution{c.weighting.Term(int32(column)), float64(x)})
		}
	}
	sortContributions(top)
	return slices.Clone(top[:min(len(top), clusterTerms)])
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
