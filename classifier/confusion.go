package classifier

// Confusion counts examples by true class (row) and by answer (column).
// A last column, past the classes, counts examples that got no answer.
type Confusion [][]int

// NewConfusion returns an empty table.
func NewConfusion(classes int) Confusion {
	c := make(Confusion, classes)
	for i := range c {
		c[i] = make([]int, classes+1)
	}
	return c
}

// Add adds the counts of a table of the same size.
func (c Confusion) Add(other Confusion) {
	for i, row := range other {
		for j, n := range row {
			c[i][j] += n
		}
	}
}

// Trimmed returns c without its last column, if that is empty.
func (c Confusion) Trimmed() [][]int {
	rows := make([][]int, len(c))
	for i, row := range c {
		if row[len(c)] > 0 {
			return c
		}
		rows[i] = row[:len(c)]
	}
	return rows
}

// Count returns the number of examples of a class.
func (c Confusion) Count(class int) (count int) {
	for _, n := range c[class] {
		count += n
	}
	return count
}

// Total returns the number of examples.
func (c Confusion) Total() (total int) {
	for class := range c {
		total += c.Count(class)
	}
	return total
}

// Accuracy returns the share of examples that got the right answer.
func (c Confusion) Accuracy() float64 {
	right := 0
	for class := range c {
		right += c[class][class]
	}
	return share(right, c.Total())
}

// Rates returns the share of a class's examples that got each answer.
func (c Confusion) Rates(class int) []float64 {
	count, rates := c.Count(class), make([]float64, len(c[class]))
	for answer, n := range c[class] {
		rates[answer] = share(n, count)
	}
	return rates
}

// Recall returns the share of a class's examples that were found.
func (c Confusion) Recall(class int) float64 { return share(c[class][class], c.Count(class)) }

// MeanRecall returns the mean Recall of the classes that have examples. Unlike
// Accuracy, it does not hide a rare class behind a common one.
func (c Confusion) MeanRecall() float64 {
	sum, classes := 0.0, 0
	for class := range c {
		if c.Count(class) > 0 {
			sum += c.Recall(class)
			classes++
		}
	}
	return sum / float64(max(classes, 1))
}

// Precision returns the share of the answers naming a class that were right.
func (c Confusion) Precision(class int) float64 { return share(c[class][class], c.answers(class)) }

func (c Confusion) answers(class int) (count int) {
	for _, row := range c {
		count += row[class]
	}
	return count
}

// IoU returns the intersection over the union of a class's examples and the answers naming it.
func (c Confusion) IoU(class int) float64 {
	both := c[class][class]
	return share(both, c.Count(class)+c.answers(class)-both)
}

// MeanIoU returns the mean IoU of the classes that have examples.
func (c Confusion) MeanIoU() float64 {
	sum, classes := 0.0, 0
	for class := range c {
		if c.Count(class) > 0 {
			sum += c.IoU(class)
			classes++
		}
	}
	return sum / float64(max(classes, 1))
}

// share is 0 where there is nothing to divide.
func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
