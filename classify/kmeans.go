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
	kmeansSample    = 2500 // pages, or a hundred for each cluster
	kmeansMaxRounds = 50
	clusterTerms    = 50
)

// Cluster is a group of similar pages.
type Cluster struct {
	Pages []int          // places in the input, the most typical first
	Terms []Contribution // the words that most set it apart from the other pages, strongest first
}

// KMeans groups pages into k clusters by tensor similarity, and returns them largest first. It keeps the best of
// several k-means++ starts. Of the options, Space, Features and Weight apply.
func KMeans(ctx context.Context, pages []extract.Terms, k int, o Options) ([]Cluster, error) {
	if len(pages) == 0 {
		return nil, errors.New("the input has no pages to cluster")
	}
	if k < 1 || k > min(len(pages), MaxLabels) {
		return nil, fmt.Errorf("cannot make %d clusters of %d pages: ask for 1 to %d", k, len(pages), min(len(pages), MaxLabels))
	}
	w, vectors, err := weighAll(ctx, pages, o.WithDefaults())
	if err != nil {
		return nil, err
	}
	best, err := bestClustering(ctx, w, vectors, k, max(kmeansSample, 100*k))
	if err != nil {
		return nil, err
	}
	return best.clusters(), nil
}

// bestClustering tries its starts on at most so many pages, and carries only the best to the rest.
func bestClustering(ctx context.Context, w *Weighting, vectors []Vector, k, most int) (*clustering, error) {
	sample := vectors
	if len(vectors) > most {
		sample = make([]Vector, most)
		for i, page := range rand.New(rand.NewPCG(1, 1)).Perm(len(vectors))[:most] {
			sample[i] = vectors[page]
		}
	}
	runs := make([]*clustering, kmeansStarts)
	err := parallel(ctx, len(runs), func(start int) {
		c := newClustering(w, sample, k)
		c.seed(rand.New(rand.NewPCG(1, uint64(start))))
		c.settle(ctx)
		c.sums = nil // most of a run's memory
		runs[start] = c
	})
	if err != nil {
		return nil, err
	}
	best := slices.MaxFunc(runs, func(a, b *clustering) int { return cmp.Compare(sum(a.lengths), sum(b.lengths)) })
	if len(sample) == len(vectors) {
		return best, nil
	}
	best.total()
	all := newClustering(w, vectors, k)
	for page, v := range vectors {
		all.homes[page] = best.nearest(v)
	}
	all.settle(ctx)
	return all, ctx.Err()
}

func weighAll(ctx context.Context, pages []extract.Terms, o Options) (*Weighting, []Vector, error) {
	o.Method = MethodKNN // whose weights are those of plain similarity
	if o.Features == FeaturesRich && o.BlockWeights == nil {
		// With no labels to say otherwise, URLs, markup and links would group the pages by site.
		o.BlockWeights = map[extract.Block]float64{}
		for b := range extract.Block(extract.NumBlocks) {
			if !b.IsProse() {
				o.BlockWeights[b] = 0
			}
		}
	}
	t, err := trainingTensor(ctx, pages, o)
	if err == nil && o.Weight == WeightAuthority {
		err = t.rankTerms(ctx, linkgraph.Tolerance)
	}
	if err != nil {
		return nil, nil, err
	}
	return t.weigh(ctx, o)
}

// clustering is one run of spherical k-means. It maximises the summed similarity of pages to their centroids at unit
// length, which is the sum of lengths.
type clustering struct {
	weighting *Weighting
	vectors   []Vector
	squares   []float64 // by page: its squared length
	homes     []int     // by page: its cluster
	lengths   []float64 // by cluster: the length of the sum of its pages

	// The sums, by column and then by cluster. They outgrow the processor's cache, and so a term of a page waits for
	// memory once, not once a cluster.
	sums []float32
	dots []float32 // by cluster: its sum's dot product with the page in hand
}

func newClustering(w *Weighting, vectors []Vector, k int) *clustering {
	c := &clustering{
		weighting: w, vectors: vectors, squares: make([]float64, len(vectors)), homes: make([]int, len(vectors)),
		lengths: make([]float64, k), dots: make([]float32, k),
	}
	for page, v := range vectors {
		c.squares[page] = v.squaredLength()
	}
	return c
}

// seed draws k pages, each with a chance in proportion to its squared distance from those drawn before, and puts
// every page with the most similar of them.
func (c *clustering) seed(random *rand.Rand) {
	distances, fits := slices.Clone(c.squares), make([]float64, len(c.vectors))
	for cluster := range c.lengths {
		chosen, left := 0, random.Float64()*sum(distances)
		for ; chosen < len(distances)-1 && left >= distances[chosen]; chosen++ {
			left -= distances[chosen]
		}
		center := c.sumOf([]int{chosen})
		for page, v := range c.vectors {
			fit := center.Dot(v)
			distances[page] = min(distances[page], max(0, c.squares[page]+c.squares[chosen]-2*fit))
			if fit > fits[page] {
				c.homes[page], fits[page] = cluster, fit
			}
		}
	}
}

// total makes the sums and their lengths from the pages' homes.
func (c *clustering) total() {
	k := len(c.lengths)
	c.sums = make([]float32, k*c.weighting.Len())
	clear(c.lengths)
	for page, home := range c.homes {
		c.add(page, home, 1)
	}
	for i, x := range c.sums {
		c.lengths[i%k] += float64(x) * float64(x)
	}
	for cluster, square := range c.lengths {
		c.lengths[cluster] = math.Sqrt(square)
	}
}

func (c *clustering) add(page, cluster int, sign float32) {
	v, k := c.vectors[page], len(c.dots)
	for i, column := range v.Columns {
		c.sums[int(column)*k+cluster] += sign * v.Values[i]
	}
}

// compare fills dots.
func (c *clustering) compare(v Vector) {
	dots := c.dots
	clear(dots)
	for i, column := range v.Columns {
		value := v.Values[i]
		for cluster, sum := range c.sums[int(column)*len(dots):][:len(dots)] {
			dots[cluster] += value * sum
		}
	}
}

// nearest is the cluster whose centroid is most like a page.
func (c *clustering) nearest(v Vector) (best int) {
	c.compare(v)
	bestFit := 0.0
	for cluster, length := range c.lengths {
		if fit := float64(c.dots[cluster]) / length; length > 0 && fit > bestFit {
			best, bestFit = cluster, fit
		}
	}
	return best
}

// settle goes over the pages until fewer than one in a thousand moves.
func (c *clustering) settle(ctx context.Context) {
	c.total()
	for range kmeansMaxRounds {
		moved := 0
		for page := 0; page < len(c.vectors) && ctx.Err() == nil; page++ {
			if c.improve(page) {
				moved++
			}
		}
		if moved*1000 < len(c.vectors) {
			return
		}
	}
}

// improve moves a page to where it adds most, as Hartigan's method does. Moving it to the nearest centroid would
// stall early: among so many terms, a page is held where it is by its own share of that centroid.
func (c *clustering) improve(page int) (moved bool) {
	const slack = 1e-4
	home := c.homes[page]
	c.compare(c.vectors[page])
	lengthAfter := func(cluster int, sign float64) float64 {
		return math.Sqrt(max(0, c.lengths[cluster]*c.lengths[cluster]+2*sign*float64(c.dots[cluster])+c.squares[page]))
	}
	without := lengthAfter(home, -1)
	best, bestGain := home, c.lengths[home]-without+slack
	for cluster, length := range c.lengths {
		if cluster == home {
			continue
		}
		if gain := lengthAfter(cluster, 1) - length; gain > bestGain {
			best, bestGain = cluster, gain
		}
	}
	if best == home {
		return false
	}
	c.add(page, home, -1)
	c.add(page, best, 1)
	c.homes[page], c.lengths[home], c.lengths[best] = best, without, c.lengths[best]+bestGain
	return true
}

func (c *clustering) members(cluster int) []int {
	return where(upTo(len(c.homes)), func(page int) bool { return c.homes[page] == cluster })
}

func (c *clustering) sumOf(pages []int) Dense {
	total := make(Dense, c.weighting.Len())
	for _, page := range pages {
		total.Add(c.vectors[page], 1)
	}
	return total
}

// clusters leaves out those with no page, which there are when fewer than k pages differ.
func (c *clustering) clusters() []Cluster {
	var all []Cluster
	whole, fits := c.sumOf(upTo(len(c.vectors))), make([]float64, len(c.vectors))
	for cluster := range c.lengths {
		pages := c.members(cluster)
		if len(pages) == 0 {
			continue
		}
		own := c.sumOf(pages)
		for _, page := range pages {
			fits[page] = own.Dot(c.vectors[page])
		}
		slices.SortStableFunc(pages, func(a, b int) int { return cmp.Compare(fits[b], fits[a]) })
		all = append(all, Cluster{pages, c.topTerms(own, whole, len(pages))})
	}
	slices.SortStableFunc(all, func(a, b Cluster) int { return cmp.Compare(len(b.Pages), len(a.Pages)) })
	return all
}

// topTerms compares the mean of a cluster's pages with the mean of all others.
func (c *clustering) topTerms(own, whole Dense, size int) []Contribution {
	var top []Contribution
	for column, x := range own {
		excess := float64(x)/float64(size) - float64(whole[column]-x)/float64(max(1, len(c.vectors)-size))
		if c.weighting.authority {
			excess = -excess // the weights are logarithms of fractions
		}
		if term := c.weighting.termAt(int32(column)); excess > 0 && term.IsWord() && term.Block().IsProse() {
			top = append(top, Contribution{term, excess})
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
