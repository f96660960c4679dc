// Package silverdecisions reads the decision trees of SilverDecisions.
package silverdecisions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/json"
	"limid/core/model"
)

const signature = "SilverDecisions"

// Is reports whether a JSON text is such a file.
func Is(text string) bool {
	if !strings.Contains(text, `"`+signature+`"`) {
		return false
	}
	file, _ := json.Plain(text)
	object, _ := file.(map[string]any)
	return object[signature] != nil
}

// An item is a value in the file, with its path.
type item struct {
	value any
	path  string
}

func (i item) field(name string) item {
	object, _ := i.value.(map[string]any)
	return item{object[name], strings.TrimPrefix(i.path+"."+name, ".")}
}

func (i item) list() (items []item) {
	list, _ := i.value.([]any)
	if numbers, areNumbers := i.value.([]float64); areNumbers {
		for _, x := range numbers {
			list = append(list, x)
		}
	}
	for k, v := range list {
		items = append(items, item{v, i.path + "[" + strconv.Itoa(k) + "]"})
	}
	return items
}

// text is that of a string or a number, and empty for anything else.
func (i item) text() string {
	text, _ := model.StateName(i.value)
	return strings.TrimSpace(text)
}

// name is text on one line.
func (i item) name() string { return strings.Join(strings.Fields(i.text()), " ") }

type reader struct {
	model.Model
	file string
	// payoffs has the criterion of each of an edge's payoffs that counts, by its place.
	payoffs map[int]string
	// kinds has that of each name of a fork, and isOnPath those above the fork in hand.
	kinds    map[string]model.Type
	isOnPath map[string]bool
	// numbers has the last that was put after each name.
	numbers map[string]int
	taken   map[string]bool
}

func (r *reader) fail(at item, format string, args ...any) {
	scan.Throw(json.LineOf(r.file, at.path), model.Error{Code: model.ParseError, Path: at.path, Message: fmt.Sprintf(format, args...) + " (" + at.path + ")."})
}

// checkFields refuses a field that is nearly one that matters, and stands in its place.
func (r *reader) checkFields(i item, wanted ...string) {
	object, _ := i.value.(map[string]any)
	missing := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return object[name] != nil })
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if advice := model.Suggest(key, missing); advice != "" && !slices.Contains(wanted, key) {
			scan.Fail(json.LineOf(r.file, i.field(key).path), "%s is not known here.%s", model.Quote(key), advice)
		}
	}
}

// Read returns the checked model, which is a tree.
func Read(text string) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	plain, err := json.Plain(text)
	if err != nil {
		return nil, err
	}
	r := &reader{file: text, kinds: map[string]model.Type{}, isOnPath: map[string]bool{}, numbers: map[string]int{}, taken: map[string]bool{}}
	file := item{value: plain}
	data := file.field("data")
	if data.value == nil {
		data = file // as the first versions have it
	}
	r.checkFields(file, "rule", "viewMode")
	r.checkFields(data, "code", "defaultCriterion1Weight")
	r.Title, r.Description = file.field("title").name(), file.field("description").text()
	trees, globals := data.field("trees").list(), r.run(data.field("code"), scope{})
	if len(trees) != 1 {
		r.fail(data.field("trees"), "the file has %d trees, and a model is one. Keep one in SilverDecisions", len(trees))
	}
	r.readRule(file, data, globals)
	r.Tree = &model.Branch{}
	r.readNode(r.Tree, trees[0], globals)
	_, err = model.CheckOpening(&r.Model)
	if e, failed := errors.AsType[*model.Error](err); failed {
		at := r.follow(trees[0], e.Path)
		scan.Throw(json.LineOf(text, at.path), model.Error{Code: e.Code, Path: at.path, Message: strings.Replace(e.Message, "("+e.Path+")", "("+at.path+")", 1)})
	}
	return &r.Model, nil
}

// follow finds the node of the file that a path in the model leads to.
func (r *reader) follow(node item, path string) item {
	b, step := r.Tree, ""
	for path = strings.TrimPrefix(path, "tree"); strings.HasPrefix(path, ".branches") && path != ".branches"; {
		step, path = json.CutStep(strings.TrimPrefix(path, ".branches"))
		for k := range b.Branches {
			if b.Branches[k].Name == step {
				b, node = &b.Branches[k], node.field("childEdges").list()[k].field("childNode")
				break
			}
		}
	}
	return node
}

// readRule settles which payoffs count, and how. To minimise, or to weigh two, the model needs criteria.
func (r *reader) readRule(file, data item, globals scope) {
	names := []string{"payoff 1", "payoff 2"}
	for k, name := range data.field("payoffNames").list() {
		if k < len(names) {
			names[k] = cmp.Or(name.name(), names[k])
		}
	}
	names = draft.Distinct(names)
	place := 0
	if file.field("viewMode").text() == "criterion2" {
		place = 1
	}
	switch rule := file.field("rule"); rule.text() {
	case "", "expected-value-maximization":
		r.payoffs = map[int]string{place: ""}
	case "expected-value-minimization":
		r.payoffs, r.Criteria = map[int]string{place: names[place]}, []model.Criterion{{Name: names[place], Weight: -1}}
	case "max-max", "max-min", "min-max", "min-min":
		r.payoffs = map[int]string{0: names[0], 1: names[1]}
		for k, way := range strings.Split(rule.text(), "-") {
			c := model.Criterion{Name: names[k], Weight: 1, Role: model.Effect}
			if way == "min" {
				c.Weight, c.Role = -1, model.Cost
			}
			if weight := data.field("defaultCriterion1Weight"); k == 0 && weight.value != nil {
				if a := r.amount(weight, weight.text(), globals); a.Expression == "" {
					c.Weight *= a.Number
				} else {
					c.Expression = draft.Spelt(c.Weight) + " * (" + a.Expression + ")"
				}
			}
			r.Criteria = append(r.Criteria, c)
		}
	default:
		r.fail(rule, "the rule %s is not supported. Choose one of expected value in SilverDecisions", model.Quote(rule.text()))
	}
}

func (r *reader) readNode(b *model.Branch, node item, outer scope) {
	edges, kind := node.field("childEdges").list(), model.Type(node.field("type").text())
	if kind == "terminal" && edges == nil {
		return
	} else if kind != model.Decision && kind != model.Chance || edges == nil {
		r.fail(node, "the node has the type %s and %d edges. It must be a decision or a chance with edges, or a terminal with none", model.Quote(string(kind)), len(edges))
	}
	r.checkFields(node, "code")
	own := outer
	if node.field("code").text() != "" {
		own = r.run(node.field("code"), maps.Clone(outer))
	}
	b.Type, b.Variable, b.Branches = kind, r.forkName(node.field("name").name(), kind), make([]model.Branch, len(edges))
	r.isOnPath[b.Variable] = true
	names := make([]string, len(edges))
	for k, edge := range edges {
		r.checkFields(edge, "payoff")
		names[k] = cmp.Or(edge.field("name").name(), strconv.Itoa(k+1))
	}
	for k, name := range draft.Distinct(names) {
		b.Branches[k].Name, b.Branches[k].Pays = name, r.readPayoffs(edges[k].field("payoff"), own)
		r.readNode(&b.Branches[k], edges[k].field("childNode"), own)
	}
	if r.isOnPath[b.Variable] = false; kind == model.Chance {
		r.readChances(b.Branches, edges, own)
	}
}

// forkName numbers a name that is missing, or that the tree could not have here.
func (r *reader) forkName(given string, kind model.Type) string {
	name, base := given, cmp.Or(given, map[model.Type]string{model.Decision: "Decision", model.Chance: "Chance"}[kind])
	if name == "" || r.isOnPath[name] || cmp.Or(r.kinds[name], kind) != kind {
		if given != "" {
			r.numbers[base] = max(r.numbers[base], 1)
		}
		for name == "" || r.kinds[name] != "" {
			r.numbers[base]++
			name = base + " " + strconv.Itoa(r.numbers[base])
		}
	}
	r.kinds[name] = kind
	return name
}

func (r *reader) readPayoffs(given item, own scope) (pays []model.Payoff) {
	pair := given.list()
	if pair == nil && given.value != nil {
		pair = []item{given}
	}
	for k, payoff := range pair {
		if criterion, counts := r.payoffs[k]; counts {
			if a := r.amount(payoff, payoff.text(), own); a != (model.Amount{}) {
				pays = append(pays, model.Payoff{Criterion: criterion, Amount: a})
			}
		}
	}
	return pays
}

// readChances gives the edges that have "#" equal shares of what the others leave.
func (r *reader) readChances(branches []model.Branch, edges []item, own scope) {
	var sharing []int
	rest := "1"
	for k, edge := range edges {
		p := edge.field("probability")
		if p.text() == "#" {
			sharing = append(sharing, k)
			continue
		}
		branches[k].P = r.amount(p, p.text(), own)
		rest += " - (" + cmp.Or(branches[k].P.Expression, draft.Spelt(branches[k].P.Number)) + ")"
	}
	for _, k := range sharing {
		if branches[k].P.Expression = "rest"; len(sharing) > 1 {
			branches[k].P.Expression = "(" + rest + ") / " + strconv.Itoa(len(sharing))
		}
	}
}
