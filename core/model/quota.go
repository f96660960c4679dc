package model

import (
	"slices"

	"limid/internal/lean"
)

// A Quota makes the rules of some simultaneous decisions one priority list.
//
// Each decision starts at its default, or where Limits are given and that is forbidden, at its cheapest action. It takes
// any action with more points that uses no more. Each other action with more points is an entry, and the larger lead goes
// first, with ties going to the lower Rank and then the first action. A decision gets the first of its entries that fits.
// Where entries differ in size, a search of a fixed length then looks for a choice with more points in all.
type Quota struct {
	Group   string
	Rank    int
	Default int32
	// Limits are those of the resources that the decision uses. Without any, AtMost decisions of the group may leave their default.
	Limits []Limit
	AtMost int
}

// A Limit is what the decisions of a quota may use of a resource together, with what each action of one of them takes.
type Limit struct {
	Resource string
	AtMost   float64
	Uses     []float64
}

// Counted is Limits, with one that has no name for a quota that counts decisions.
func (q *Quota) Counted(actions int) []Limit {
	if q.Limits != nil {
		return q.Limits
	}
	uses := slices.Repeat([]float64{1}, actions)
	uses[q.Default] = 0
	return []Limit{{AtMost: float64(q.AtMost), Uses: uses}}
}

// HasQuotas reports whether any policy has one.
func (s Strategy) HasQuotas() bool {
	for _, p := range s {
		if p.Rule != nil && p.Rule.Quota != nil {
			return true
		}
	}
	return false
}

var quotaFields = []string{"group", "atMost", "uses", "rank", "default"}

func (d policyDecoder) quota(tree any) (*Quota, *Error) {
	r := d.record(tree, ".quota", "a quota", quotaFields)
	action := r.text("default")
	q := &Quota{Group: r.text("group"), Rank: r.whole("rank"), Default: int32(slices.Index(d.actions, action))}
	if q.Default < 0 {
		r.fail(".default", "unknown action "+Quote(action), Offer(action, d.actions))
	}
	if r.values["uses"] == nil {
		q.AtMost = r.whole("atMost")
		return q, r.err
	}
	uses, _ := r.values["uses"].(map[string]any)
	limits, _ := r.values["atMost"].(map[string]any)
	for _, name := range lean.Keys(uses) {
		if limit, isNumber := limits[name].(float64); isNumber && name != "" {
			q.Limits = append(q.Limits, Limit{name, limit, NumbersIn(uses[name])})
		}
	}
	if q.Limits == nil || len(q.Limits) != len(uses) || len(limits) != len(uses) {
		r.fail(".uses", `"uses" and "atMost" must be objects with the same resources`, ` Write them as in { "crew": [0, 1] } and { "crew": 3 }.`)
	}
	return q, r.err
}

func appendQuota(dst []byte, q *Quota, actions []string) []byte {
	byResource := func(dst []byte, value func(Limit) any) []byte {
		fields := map[string]any{}
		for _, limit := range q.Limits {
			fields[limit.Resource] = value(limit)
		}
		return appendTree(dst, fields)
	}
	if dst = append(AppendJSONString(append(dst, `{"group": `...), q.Group), `, "atMost": `...); q.Limits == nil {
		dst = AppendJSONNumber(dst, float64(q.AtMost))
	} else {
		dst = byResource(dst, func(limit Limit) any { return limit.AtMost })
		dst = byResource(append(dst, `, "uses": `...), func(limit Limit) any { return limit.Uses })
	}
	dst = AppendJSONNumber(append(dst, `, "rank": `...), float64(q.Rank))
	return append(AppendJSONString(append(dst, `, "default": `...), actions[q.Default]), '}')
}

type quotaRank struct {
	group string
	rank  int
}

// quotaCheck holds what the quotas so far have said of their groups.
type quotaCheck struct {
	limits map[[2]string]float64
	ranks  map[quotaRank]string
}

func (c quotaCheck) add(name string, p Policy) *Error {
	q := p.Rule.Quota
	rival, tied := c.ranks[quotaRank{q.Group, q.Rank}]
	switch {
	case q.Group == "":
		return badPolicy(name, ".quota.group", "the quota has no group", " Name one.")
	case q.AtMost < 0 || q.Rank < 0:
		return badPolicy(name, ".quota", "the quota's limit and rank must not be negative", "")
	case q.Default < 0 || int(q.Default) >= len(p.Actions):
		return badPolicy(name, ".quota.default", "the quota's default is none of the actions", "")
	}
	isAmount := func(x float64) bool { return x >= 0 && x <= MaxUtility }
	for _, own := range q.Counted(len(p.Actions)) {
		if !isAmount(own.AtMost) || len(own.Uses) != len(p.Actions) || slices.ContainsFunc(own.Uses, func(x float64) bool { return !isAmount(x) }) {
			return badPolicy(name, ".quota.uses"+keyStep(own.Resource), "the quota needs a limit, and a use for each action", " Give finite numbers from 0 up.")
		}
		key := [2]string{q.Group, own.Resource}
		if limit, met := c.limits[key]; met && limit != own.AtMost {
			problem := lean.Sprintf("the group %s allows %s here and %s elsewhere", Quote(q.Group), rounded(own.AtMost), rounded(limit))
			return badPolicy(name, ".quota.atMost", problem, " Give all its decisions the same limit.")
		}
		c.limits[key] = own.AtMost
	}
	if tied {
		return badPolicy(name, ".quota.rank", lean.Sprintf("rank %d is also that of %s", q.Rank, Label(rival)), " Give each decision of a group its own.")
	}
	c.ranks[quotaRank{q.Group, q.Rank}] = name
	return nil
}

// checkQuotas compares the rules of each group with each other.
func checkQuotas(s Strategy, names []string) *Error {
	c := quotaCheck{limits: map[[2]string]float64{}, ranks: map[quotaRank]string{}}
	for _, name := range names {
		if p := s[name]; p.Rule != nil && p.Rule.Quota != nil {
			if err := c.add(name, p); err != nil {
				return err
			}
		}
	}
	return nil
}

// foldQuotas puts the rules of a repeating decision under its own name, where they differ from step to step only in their points.
func (c *Checked) foldQuotas(s Strategy) Strategy {
	const bytesPerPoint, bytesPerRule = 8, 250
	size := 0
	for _, p := range s {
		if p.Rule != nil && p.Rule.Quota != nil {
			size += bytesPerRule
			for _, score := range p.Rule.Scores {
				size += bytesPerPoint * len(score.Points)
			}
		}
	}
	if size <= FoldedFrom {
		return s
	}
	folded := make(Strategy, len(c.Written.Nodes))
	isFolded := map[string]bool{}
	for i := range c.Written.Nodes {
		n, steps := &c.Written.Nodes[i], c.Written.Steps
		if _, hasOwn := s[n.Name]; hasOwn || !n.Repeats || n.Type != Decision {
			continue
		}
		// A step in the middle is the likeliest to be typical.
		own, folds := c.RuleAtEveryStep(s[StepName(n.Name, steps/2)], steps/2)
		if !folds {
			continue
		}
		for step := range steps {
			p, isAlike := c.RuleAtEveryStep(s[StepName(n.Name, step)], step)
			isAlike = isAlike && differInPoints(own.Rule, p.Rule)
			for k := range own.Rule.Scores {
				score := &own.Rule.Scores[k]
				if score.Later = append(score.Later, score.Points); isAlike {
					score.Later[step] = p.Rule.Scores[k].Points
				}
			}
			isFolded[StepName(n.Name, step)] = isAlike
		}
		for k := range own.Rule.Scores {
			score := &own.Rule.Scores[k]
			score.Points, score.Later = score.Later[0], score.Later[1:]
			if !slices.ContainsFunc(score.Later, func(points []float64) bool { return !slices.Equal(points, score.Points) }) {
				score.Later = nil
			}
		}
		folded[n.Name] = own
	}
	for name, p := range s {
		if !isFolded[name] {
			folded[name] = p
		}
	}
	return folded
}

// RuleAtEveryStep is AtEveryStep for a rule with a quota, whose group must be named after a node of the same step.
func (c *Checked) RuleAtEveryStep(p Policy, step int) (Policy, bool) {
	if p.Rule == nil || p.Rule.Quota == nil {
		return p, false
	}
	q := *p.Rule.Quota
	at, isStep := c.written.locateStep(q.Group)
	p, folds := p.withVariables(c.ownNames(step))
	q.Group, p.Rule.Quota = c.Written.Nodes[at.Node].Name, &q
	return p, folds && isStep && int(at.Step) == step
}

func differInPoints(a, b *Rule) bool {
	return sameQuota(a.Quota, b.Quota) &&
		slices.EqualFunc(a.Scores, b.Scores, func(s, t Score) bool { return SameTable(Policy{Observes: s.Observes}, Policy{Observes: t.Observes}) })
}

func sameQuota(p, q *Quota) bool {
	return p != nil && q != nil && p.Group == q.Group && p.Rank == q.Rank && p.Default == q.Default && p.AtMost == q.AtMost &&
		slices.EqualFunc(p.Limits, q.Limits, func(l, m Limit) bool {
			return l.Resource == m.Resource && l.AtMost == m.AtMost && slices.Equal(l.Uses, m.Uses)
		})
}

// Stationary has each repeating decision follow, at every step, the policy that a strategy has for one step.
// A step keeps its own policy where it lacks what that observes, where its quota differs, or where keeps says so.
func (c *Checked) Stationary(s Strategy, step int, keeps func(name string) bool) Strategy {
	stationary := Strategy{}
	for name, p := range s {
		at, isStep := c.written.locateStep(name)
		if !isStep {
			stationary[name] = p
			continue
		}
		n := &c.Written.Nodes[at.Node]
		own, exists := stationary[n.Name]
		if !exists {
			if own, exists = c.RuleAtEveryStep(s[StepName(n.Name, step)], step); !exists {
				own, exists = c.AtEveryStep(s[StepName(n.Name, step)], step)
			}
		}
		if exists {
			stationary[n.Name] = own
			own, exists = c.AtStep(own, int(at.Step))
		}
		if !exists || keeps(name) || (own.Rule == nil) != (p.Rule == nil) || p.Rule != nil && !sameQuota(own.Rule.Quota, p.Rule.Quota) {
			stationary[name] = p
		}
	}
	return stationary
}
