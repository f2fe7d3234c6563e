package simd

import "math"

// A Matrix views numbers as rows and columns: entry (i, j) is Data[i·RowStride+j·ColStride].
type Matrix struct {
	Data                 []float32
	Rows, Cols           int
	RowStride, ColStride int
}

// NewMatrix views data as rows of the given length, end to end.
func NewMatrix(data []float32, cols int) Matrix { return Matrix{data, len(data) / cols, cols, cols, 1} }

// T returns the transpose of m, which shares its numbers.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.Cols, m.Rows, m.ColStride, m.RowStride} }

// Row returns row i of a matrix that is not transposed.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.RowStride:][:m.Cols] }

// Part returns the rows × cols entries from (i, j) on, which share m's numbers.
func (m Matrix) Part(i, j, rows, cols int) Matrix {
	return Matrix{m.Data[i*m.RowStride+j*m.ColStride:], rows, cols, m.RowStride, m.ColStride}
}

// entries returns the numbers that m spans, and panics if it lacks any.
func (m Matrix) entries() []float32 {
	return m.Data[:(m.Rows-1)*m.RowStride+(m.Cols-1)*m.ColStride+1]
}

var (
	multiply = multiplyGo
	leaders  = leadersGo
)

// Multiply sets dst to ab. Only a may be transposed, and the columns of dst and
// b must fill whole vectors.
func Multiply(dst, a, b Matrix) { multiplyAbove(dst, a, b, -math.MaxFloat32) }

// MultiplyRectified is like Multiply, but sets the negative entries to zero.
func MultiplyRectified(dst, a, b Matrix) { multiplyAbove(dst, a, b, 0) }

func multiplyAbove(dst, a, b Matrix, floor float32) {
	if dst.Rows != a.Rows || a.Cols != b.Rows || b.Cols != dst.Cols || dst.Cols%Lanes != 0 || dst.ColStride != 1 || b.ColStride != 1 {
		panic("simd: the matrices do not fit")
	}
	if dst.Rows > 0 && dst.Cols > 0 {
		multiply(dst.entries(), a.entries(), b.entries(), a.Rows, a.Cols, b.Cols/Lanes, dst.RowStride, a.RowStride, a.ColStride, b.RowStride, floor)
	}
}

func multiplyGo(dst, a, b []float32, rows, inner, vectors, dstStride, aRowStride, aColStride, bStride int, floor float32) {
	for i := range rows {
		row := dst[i*dstStride:][:vectors*Lanes]
		clear(row)
		for k := range inner {
			axpy(row, a[i*aRowStride+k*aColStride], b[k*bStride:])
		}
		for j, v := range row {
			row[j] = max(v, floor)
		}
	}
}

// Leaders finds, for each column of scores, the first row with the highest
// score and its lead over the next. There must be two rows or more, and the
// columns must fill whole vectors.
func Leaders(rows []int32, leads []float32, scores Matrix) {
	leaders(rows[:scores.Cols], leads[:scores.Cols], scores.entries(), scores.Rows, scores.RowStride)
}

func leadersGo(rows []int32, leads, scores []float32, count, stride int) {
	for j := range rows {
		var first, second float32 = -math.MaxFloat32, -math.MaxFloat32
		for i := range count {
			v := scores[i*stride+j]
			if v > first {
				rows[j] = int32(i)
			}
			first, second = max(first, v), max(second, min(first, v))
		}
		leads[j] = first - second
	}
}
