package classify

import (
	"context"
	"math"
	"math/rand/v2"
)

const (
	// svmTolerance bounds the spread of the projected gradients at the solution. It is LIBLINEAR's default.
	svmTolerance = 0.1
	// roughSVMTolerance serves for the machines that only choose pages or calibrate.
	roughSVMTolerance = 0.3
	svmMaxPasses      = 1000
)

// machine is a linear SVM that tells one class from the rest. It minimises
//
//	½(‖w‖² + b²) + Σ cost[i] · max(0, 1 − sign[i](w·x[i] + b))²
//
// by coordinate descent on the dual, with shrinking: Algorithm 3 of Hsieh, Chang, Lin, Keerthi and Sundararajan,
// "A Dual Coordinate Descent Method for Large-scale Linear SVM", 2008. It always holds that w = Σ alpha[i]·sign[i]·x[i],
// so it can go on from its last solution when pages come or go.
type machine struct {
	data       *dataset
	sign, cost []float64
	alpha      []float64
	weights    Dense
	bias       float64
}

func (m *machine) margin(page int) float64 { return m.weights.Dot(m.data.vectors[page]) + m.bias }

func (m *machine) setAlpha(page int, alpha float64) {
	if step := (alpha - m.alpha[page]) * m.sign[page]; step != 0 {
		m.weights.Add(m.data.vectors[page], step)
		m.bias += step
		m.alpha[page] = alpha
	}
}

// solve finds the optimum over pages, which must include every page whose alpha is not 0.
func (m *machine) solve(ctx context.Context, pages []int, tolerance float64) {
	order := append([]int(nil), pages...)
	random := rand.New(rand.NewPCG(1, 1))
	active, shrinkAbove := order, math.Inf(1)
	for pass := 0; pass < svmMaxPasses && ctx.Err() == nil; pass++ {
		random.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		var low, high float64
		active, low, high = m.descend(active, shrinkAbove)
		switch {
		case high-low > tolerance && high > 0:
			shrinkAbove = high
		case high-low > tolerance:
			shrinkAbove = math.Inf(1)
		case len(active) == len(order):
			return
		default:
			active, shrinkAbove = order, math.Inf(1)
		}
	}
}

// descend takes one step along each active page. It moves the pages that are well outside the margin to the end,
// and returns the others and the range of their projected gradients.
func (m *machine) descend(active []int, shrinkAbove float64) (still []int, low, high float64) {
	for i := 0; i < len(active); {
		page := active[i]
		ridge := 0.5 / m.cost[page]
		gradient := m.sign[page]*m.margin(page) - 1 + ridge*m.alpha[page]
		if m.alpha[page] == 0 && gradient > shrinkAbove {
			last := len(active) - 1
			active[i], active[last] = active[last], page
			active = active[:last]
			continue
		}
		if m.alpha[page] > 0 || gradient < 0 {
			low, high = min(low, gradient), max(high, gradient)
			m.setAlpha(page, max(0, m.alpha[page]-gradient/(m.data.squares[page]+1+ridge)))
		}
		i++
	}
	return active, low, high
}

// svm is one machine a class, or a single one for two classes.
type svm struct {
	data     *dataset
	machines []*machine
}

// newSVM sets the costs so that a small class counts for as much as a large one.
func newSVM(d *dataset, cost float64) *svm {
	balance := d.balance()
	s := &svm{data: d, machines: make([]*machine, d.labels)}
	if d.labels == 2 {
		s.machines = s.machines[:1]
	}
	for own := range s.machines {
		n := len(d.classes)
		m := &machine{data: d, sign: make([]float64, n), cost: make([]float64, n), alpha: make([]float64, n), weights: make(Dense, d.columns)}
		for page, class := range d.classes {
			m.sign[page], m.cost[page] = -1, cost*d.weights[page]
			if class == own {
				m.sign[page] = 1
			}
			if class == own || d.labels == 2 {
				m.cost[page] *= balance[class]
			}
		}
		s.machines[own] = m
	}
	return s
}

func (s *svm) solve(ctx context.Context, pages []int, tolerance float64) error {
	return parallel(ctx, len(s.machines), func(i int) { s.machines[i].solve(ctx, pages, tolerance) })
}

// supportVectors counts the pages that some machine rests on.
func (s *svm) supportVectors() int {
	return len(where(upTo(len(s.data.classes)), func(page int) bool {
		for _, m := range s.machines {
			if m.alpha[page] > 0 {
				return true
			}
		}
		return false
	}))
}

func (s *svm) linear() *linear {
	l := &linear{}
	for _, m := range s.machines {
		l.weights, l.biases = append(l.weights, m.weights), append(l.biases, float32(m.bias))
	}
	return l
}
