package model

import (
	"maps"
	"slices"

	"limid/internal/lean"
)

// Withdrawn stands for a state in evidence that overrides a model's, and takes that node's finding back.
const Withdrawn = ""

// EvidenceWith returns the model's findings, overridden node by node.
func (m *Model) EvidenceWith(overrides map[string]string) map[string]string {
	evidence := make(map[string]string, len(m.Evidence)+len(overrides))
	maps.Copy(evidence, m.Evidence)
	maps.Copy(evidence, overrides)
	maps.DeleteFunc(evidence, func(_, state string) bool { return state == Withdrawn })
	return evidence
}

func (c *Checked) checkEvidence() *Error {
	for _, name := range lean.Keys(c.Evidence) {
		path, state := "evidence"+keyStep(name), c.Evidence[name]
		i, exists := c.Index[name]
		switch {
		case !exists:
			return errorAt(InvalidModel, "", path, "The evidence names "+Quote(name)+", which is no node", c.SuggestNode(name))
		case c.Nodes[i].Type == Utility:
			return errorAt(InvalidModel, name, path, "a utility takes no evidence", " Give evidence on its parents instead.")
		case !slices.Contains(c.Nodes[i].States, state):
			return errorAt(InvalidModel, name, path, "the evidence names "+Quote(state)+", which is none of its states", Offer(state, c.Nodes[i].States))
		}
	}
	return nil
}

// evidence reads an optional object of states by node. A null state is no finding.
func (r *record) evidence() map[string]string {
	byNode, ok := r.values["evidence"].(map[string]any)
	if !ok && r.values["evidence"] != nil {
		r.wrongKind("evidence", `an object of states by node, such as { "Test": "yes" }`)
	}
	if len(byNode) == 0 {
		return nil
	}
	evidence := make(map[string]string, len(byNode))
	for _, name := range lean.Keys(byNode) {
		if state, isText := StateName(byNode[name]); isText {
			evidence[name] = state
		} else if byNode[name] != nil {
			r.fail(".evidence"+keyStep(name), "the evidence on "+Label(name)+" must be the name of a state, not "+describe(byNode[name]), "")
		}
	}
	return evidence
}

// AppendEvidence appends findings as a JSON object, in the order of their names.
func AppendEvidence(dst []byte, evidence map[string]string) []byte {
	dst = append(dst, '{')
	for i, name := range lean.Keys(evidence) {
		dst = AppendJSONString(appendKey(appendComma(dst, i), name), evidence[name])
	}
	return append(dst, '}')
}
