package frontier

import "container/heap"

// ranking is a heap whose members know their place in it, so that any of them can be moved or removed.
type ranking[T any] struct {
	members []T
	before  func(a, b T) bool
	place   func(T) *int // where a member keeps its index plus one; 0 means that it is not in the ranking
}

// first is the member that comes before all others.
func (r *ranking[T]) first() (member T, ok bool) {
	if len(r.members) == 0 {
		return member, false
	}
	return r.members[0], true
}

// set puts a member in its right place if in is true, and takes it out otherwise.
func (r *ranking[T]) set(member T, in bool) {
	switch at := *r.place(member); {
	case in && at == 0:
		heap.Push(r, member)
	case in:
		heap.Fix(r, at-1)
	case at != 0:
		heap.Remove(r, at-1)
	}
}

// reorder restores the order after many members changed, or were cut from members.
func (r *ranking[T]) reorder() {
	for i, member := range r.members {
		*r.place(member) = i + 1
	}
	heap.Init(r)
}

func (r *ranking[T]) Len() int           { return len(r.members) }
func (r *ranking[T]) Less(i, j int) bool { return r.before(r.members[i], r.members[j]) }

func (r *ranking[T]) Swap(i, j int) {
	r.members[i], r.members[j] = r.members[j], r.members[i]
	*r.place(r.members[i]), *r.place(r.members[j]) = i+1, j+1
}

func (r *ranking[T]) Push(x any) {
	member, _ := x.(T) // only set pushes
	r.members = append(r.members, member)
	*r.place(member) = len(r.members)
}

func (r *ranking[T]) Pop() any {
	var none T
	last := len(r.members) - 1
	member := r.members[last]
	r.members[last], r.members = none, r.members[:last]
	*r.place(member) = 0
	return member
}
