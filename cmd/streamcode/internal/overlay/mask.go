package overlay

import (
	"image"

	"streamcode/internal/scratch"
	"streamcode/pipeline"
	"streamcode/plugins"
)

// drawMask tints each class, and traces the inside of its outline.
func (p *Painter) drawMask(dst, src *plugins.Image, r *pipeline.Result, line int) {
	if len(r.Mask.Labels) == 0 {
		r.MaskBlocks()
	}
	p.scanMask(r, src.Grid())
	for y, spans := range p.rows {
		to, from := dst.Pix[y*dst.Stride():], src.Pix[y*src.Stride():]
		outline := func(l pipeline.Label, start, end int) {
			if l >= 0 {
				setPixels(to, start, end, p.colour(l))
			}
		}
		start := 0
		for _, s := range spans {
			p.ink(s.Label).tint.Apply(to[3*start:], from[3*start:3*s.End])
			if start > 0 {
				outline(s.Label, start, min(start+line, s.End))
			}
			if s.End < src.Width {
				outline(s.Label, max(s.End-line, start), s.End)
			}
			start = s.End
		}
		differences(spans, p.rows[max(y-line, 0)], outline)
		differences(spans, p.rows[min(y+line, src.Height-1)], outline)
	}
}

// drawOutlines traces the outside of each defect in r.Mask, so that the defect itself stays in view.
func (p *Painter) drawOutlines(dst *plugins.Image, r *pipeline.Result, line int) {
	if len(r.Regions) == 0 || len(r.Mask.Labels) == 0 {
		return
	}
	p.scanMask(r, dst.Grid())
	for y, spans := range p.rows {
		start := 0
		for _, s := range spans {
			if s.Label == pipeline.Unknown {
				row := dst.Pix[y*dst.Stride():]
				setPixels(row, max(start-line, 0), start, light)
				setPixels(row, s.End, min(s.End+line, dst.Width), light)
			}
			start = s.End
		}
		for _, other := range [...]int{max(y-line, 0), min(y+line, dst.Height-1)} {
			differences(spans, p.rows[other], func(l pipeline.Label, start, end int) {
				if l == pipeline.Unknown {
					setPixels(dst.Pix[other*dst.Stride():], start, end, light)
				}
			})
		}
	}
}

// scanMask sets p.rows to those of r.Mask.
func (p *Painter) scanMask(r *pipeline.Result, size plugins.Grid) {
	p.rows = scratch.Resize(p.rows, size.Height)
	for y, spans := range r.Mask.Scan(image.Pt(size.Width, size.Height)) {
		p.rows[y] = append(p.rows[y][:0], spans...)
	}
}

// differences visits the stretches of a row in which another has other labels.
func differences(row, other []pipeline.Span, visit func(l pipeline.Label, start, end int)) {
	for start := 0; len(row) > 0; {
		end := min(row[0].End, other[0].End)
		if row[0].Label != other[0].Label {
			visit(row[0].Label, start, end)
		}
		if row[0].End == end {
			row = row[1:]
		}
		if other[0].End == end {
			other = other[1:]
		}
		start = end
	}
}
