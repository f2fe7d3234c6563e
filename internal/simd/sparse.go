package simd

var (
	mixRows   = mixRowsGo
	addToRows = addToRowsGo
)

// MixRows adds Σₖ weights[k]·table[rows[k]] to v. A row of table is len(v) long.
func MixRows(v, table []Vec, rows []int32, weights []float32) {
	checkRows(rows, len(table)/len(v))
	mixRows(v, table, rows, weights[:len(rows)])
}

// AddToRows adds weights[k]·v to table[rows[k]]. A row of table is len(v) long.
func AddToRows(v, table []Vec, rows []int32, weights []float32) {
	checkRows(rows, len(table)/len(v))
	addToRows(v, table, rows, weights[:len(rows)])
}

func checkRows(rows []int32, count int) {
	for _, row := range rows {
		if uint(row) >= uint(count) {
			panic("simd: row out of range")
		}
	}
}

func mixRowsGo(v, table []Vec, rows []int32, weights []float32) {
	for k, row := range rows {
		axpy(Floats(v), weights[k], Floats(table[int(row)*len(v):]))
	}
}

func addToRowsGo(v, table []Vec, rows []int32, weights []float32) {
	for k, row := range rows {
		axpy(Floats(table[int(row)*len(v):][:len(v)]), weights[k], Floats(v))
	}
}

func axpy[T float32 | float64](y []T, a T, x []T) {
	for i, v := range x[:len(y)] {
		y[i] += a * v
	}
}
