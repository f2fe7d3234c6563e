package pipeline

// ShownBlocks returns the numbers of the blocks of f that are neither wholly
// transparent nor on a letterbox bar. Bars count if nothing else is left.
func (f *Frame) ShownBlocks() []int {
	var opaque, withinBars []int
	grid, picture := f.Image.Grid(), WithinBars(&f.Image)
	for i := range grid.Len() {
		if f.transparent(i) {
			continue
		}
		opaque = append(opaque, i)
		if !OnBar(grid.Bounds(i), picture) {
			withinBars = append(withinBars, i)
		}
	}
	if withinBars == nil {
		return opaque
	}
	return withinBars
}
