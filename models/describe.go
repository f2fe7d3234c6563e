package models

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"streamcode/riemann"
)

// String describes the model to its users.
func (m *Model) String() string {
	var text strings.Builder
	if m.Card.Description != "" {
		fmt.Fprintf(&text, "%s\n\n", plain(m.Card.Description))
	}
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	section := func(title string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintf(w, "%s\t%s\n", title, plain(line))
			title = ""
		}
	}

	var classes, extractors []string
	for i, name := range m.Classes {
		classes = append(classes, fmt.Sprintf("%s (%d)", name, m.Card.Pictures[i]))
	}
	for _, e := range m.Descriptor {
		extractors = append(extractors, fmt.Sprintf("%s v%s: %d × %s(%d) %s", e.Name, e.Version, e.Points, e.Manifold, e.Size, e.Settings))
	}
	book := &m.Codebook
	coding := fmt.Sprintf("exactly over all, λ = %g, μ = %g", book.Lambda, book.Locality)
	switch {
	case book.Rule == riemann.Lasso:
		coding = fmt.Sprintf("by the lasso, λ = %g", book.Lambda)
	case book.Rule != riemann.Affine:
		coding = "by " + string(book.Rule)
	case book.InChart:
		coding = fmt.Sprintf("in the chart, over the nearest %d, λ = %g, μ = %g", book.Nearest, book.Lambda, book.Locality)
	case book.AtOrigin:
		coding = fmt.Sprintf("at the chart's origin, over the nearest %d, λ = %g, μ = %g", book.Nearest, book.Lambda, book.Locality)
	case book.Nearest > 0:
		coding = fmt.Sprintf("over the nearest %d, λ = %g, μ = %g", book.Nearest, book.Lambda, book.Locality)
	}
	section("Classes (pictures)", classes...)
	section("Preset", fmt.Sprintf("%s, seed %d, augmented: %t", m.Preset, m.Card.Seed, m.Card.Augmented))
	section("Extractors", extractors...)
	section("Dictionary", fmt.Sprintf("%d atoms, coded %s", m.Dictionary().Len(), coding))
	section("Classifier", fmt.Sprintf("linear SVM on %d features, cost %g", m.Block.Linear.Features(), m.Card.Cost))
	if len(m.Classes) > 1 {
		section("Masks", m.describeMasks())
	}
	section("Working size", m.steps()...)
	section("Held-out score", m.Card.HeldOut.Lines()...)
	section("Precision, recall", m.Card.HeldOut.classLines()...)
	section("Detector", m.DetectorLines()...)
	section("Credits", m.Card.Credits...)
	_ = w.Flush() // into memory
	return text.String()
}

// Lines puts the score into words. h may be nil.
func (h *HeldOut) Lines() []string {
	if h == nil {
		return []string{"none: there is only one class, or too little data to hold any out"}
	}
	headline := fmt.Sprintf("%.1f%% of %d %s right", h.Pictures, h.Count, h.On)
	unit := OnPoints
	if h.IoU != nil {
		each := make([]string, len(h.IoU))
		for i, c := range h.IoU {
			each[i] = fmt.Sprintf("%s %.1f", plain(c.Class), c.IoU)
		}
		headline = fmt.Sprintf("%.1f%% mean IoU over the pixels of %d %s (%s)", h.MeanIoU, h.Count, h.On, strings.Join(each, ", "))
		unit = "pixels"
	} else if h.On != OnPoints {
		headline += fmt.Sprintf(", and %.1f%% of their blocks", h.Blocks)
		unit = "blocks"
	}
	if h.ClassMeans && h.IoU == nil {
		headline += ", on average over the classes"
	}
	lines := []string{headline}
	for _, c := range h.Confusions {
		lines = append(lines, fmt.Sprintf("%.0f%% of the %s of %q are taken for %q", c.Share, unit, c.Class, c.TakenFor))
	}
	return lines
}

func (h *HeldOut) classLines() (lines []string) {
	if h == nil {
		return nil
	}
	for _, c := range h.Classes {
		lines = append(lines, fmt.Sprintf("%3.0f%% %3.0f%%  %s", c.Precision, c.Recall, c.Class))
	}
	return lines
}

// plain keeps control characters from reaching a terminal.
func plain(s string) string {
	if strings.ContainsFunc(s, unicode.IsControl) {
		return strconv.Quote(s)
	}
	return s
}
