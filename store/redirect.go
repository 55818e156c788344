package store

// ReasonRedirectLoop is the Reason.Kind of a link whose permanent redirects come back to it.
const ReasonRedirectLoop = "redirect loop"

// redirect hands all that is known of l on to where it leads.
func (c *commit) redirect(l *linkRow, v *Visit) {
	l.Target = v.Target
	target := c.discover(IDOf(v.Target), v.Target, l.Depth)
	if target == l && (v.Temporary || v.Target != l.URL) {
		// It asks for a second request, with a cookie or in another spelling.
		l.URL = v.Target
		c.reopen(l, l.Hops+1)
		return
	}
	returning := v.Temporary && target.State == Redirected
	if returning {
		c.edges[edge{to: IDOf(target.Target), from: target.ID}] = noEdge
		c.reopen(target, l.Hops+1)
	}
	if v.Temporary && c.hasGonePage(target) && c.pages.get(target.Seq).MovedTo != "" {
		c.reopen(target, l.Hops+1) // It seemed to have moved, and was only sent round for a cookie.
	}
	end := c.follow(target)
	if end == nil {
		l.State, l.Target = Failed, ""
		l.Reason = Reason{Kind: ReasonRedirectLoop, Detail: "it leads to " + v.Target + ", which leads back"}
		return
	}
	if l.Seq == 0 { // A link that keeps its page keeps its in-links too.
		c.edges[edge{to: target.ID, from: l.ID}] = redirectEdge
	}
	c.inherit(end, l, returning)
}

// reopen has a link that redirected ranked afresh.
func (c *commit) reopen(l *linkRow, hops int) {
	l.State, l.Reason, l.Target, l.Hops = Unknown, Reason{}, "", hops
	c.touch(l)
}

// inherit gives heir the flags, depth and evidence of l. If the redirects are returning to heir, l has its InLinks from heir.
func (c *commit) inherit(heir, l *linkRow, returning bool) {
	if heir.State.Open() {
		if heir.State != Queued {
			heir.Hops = l.Hops + 1
		}
		heir.Example = heir.Example || l.Example
		heir.Sitemap = heir.Sitemap || l.Sitemap && heir.State == Unknown
		heir.Fresh = heir.Fresh || c.batch.Refresh && (l.Fresh || l.Seq != 0 || l.Score == ScoreList)
		heir.Given = max(heir.Given, l.Given)
	}
	heir.Seed = heir.Seed || l.Seed
	c.touch(heir)
	if c.reach(heir, l.Depth) {
		c.nearer = append(c.nearer, heir)
	}
	unkept := l.InLinks - len(c.whole(l).Referrals)
	for _, ref := range l.Referrals {
		c.refer(heir, &ref)
	}
	if heir.State.Open() && unkept > 0 && !returning {
		heir.InLinks += unkept
	}
}
