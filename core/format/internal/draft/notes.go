package draft

import (
	"strings"

	"limid/core/format/internal/scan"
	"limid/core/model"
)

func setMeta(notes *model.Notes, key string, value any) {
	meta, ok := notes.Meta.(map[string]any)
	if !ok {
		meta = map[string]any{}
		notes.Meta = meta
	}
	meta[key] = value
}

// Describe keeps a title, in meta.title, and a description. Either may be empty.
func Describe(notes *model.Notes, title, description string) {
	if title != "" {
		setMeta(notes, "title", strings.ToValidUTF8(title, "\uFFFD"))
	}
	if description != "" {
		notes.Description = strings.ToValidUTF8(description, "\uFFFD")
	}
}

// Place keeps a node's position in meta.position: a point, or the centre of a
// box's two corners. A position affects no answer, so a bad one is passed over.
func (n *Node) Place(coordinates ...string) {
	if len(coordinates) != 2 && len(coordinates) != 4 {
		return
	}
	centre := make([]float64, 2)
	for i, text := range coordinates {
		x, ok := scan.Token{Text: text}.Float()
		if !ok {
			return
		}
		centre[i%2] += x / float64(len(coordinates)/2)
	}
	setMeta(&n.Notes, "position", centre)
}
