package simd

import "math"

// CellSide is the side in pixels of the cells that the primitives below sum
// over. A lane holds a cell, and the cells of a slice lie in one row.
const CellSide = 4

var (
	cellGaps    = cellGapsGo
	cellColours = cellColoursGo
	log2        = log2Go
	blur        = blurGo
)

// CellGaps sums |a − (b+c)/2| over each cell, with the mean rounded up.
// The rows of the three grey images are stride bytes apart.
func CellGaps(dst []Vec, a, b, c []uint8, stride int) {
	n := (CellSide-1)*stride + len(dst)*Lanes*CellSide
	cellGaps(dst, a[:n], b[:n], c[:n], stride)
}

func cellGapsGo(dst []Vec, a, b, c []uint8, stride int) {
	for cell := range Floats(dst) {
		sum := 0
		for y := range CellSide {
			for x := range CellSide {
				i := y*stride + cell*CellSide + x
				gap := int(a[i]) - (int(b[i])+int(c[i])+1)/2
				sum += max(gap, -gap)
			}
		}
		Floats(dst)[cell] = float32(sum)
	}
}

// CellColours sums each channel of a BGR image over each cell. The rows are
// stride bytes apart, and the last one must be followed by four more bytes.
func CellColours(blue, green, red []Vec, pix []uint8, stride int) {
	n := len(blue)
	cellColours(blue, green[:n], red[:n], pix[:(CellSide-1)*stride+3*n*Lanes*CellSide+4], stride)
}

func cellColoursGo(blue, green, red []Vec, pix []uint8, stride int) {
	for channel, dst := range [][]Vec{blue, green, red} {
		for cell := range Floats(dst) {
			sum := 0
			for y := range CellSide {
				for x := range CellSide {
					sum += int(pix[y*stride+3*(cell*CellSide+x)+channel])
				}
			}
			Floats(dst)[cell] = float32(sum)
		}
	}
}

// Log2 replaces each x by log₂(x+offset), to within 0.002. The sums must be positive.
func Log2(x []Vec, offset float32) { log2(x, offset) }

// log2Go reads a number's bits as an integer, which gives the logarithm at
// powers of two and straight lines between them, and then bends the lines.
func log2Go(x []Vec, offset float32) {
	const one = 1 << 23
	for i, v := range Floats(x) {
		bits := int32(math.Float32bits(v+offset)) - 127*one
		f := float32(bits&(one-1)) / one
		Floats(x)[i] = float32(bits)/one + f*(0.4229+f*(-0.5821+f*0.1592))
	}
}

// Blur sets dst to (a + 2b + c)/4. The length of dst must fill whole vectors.
func Blur(dst, a, b, c []float32) {
	n := len(dst)
	blur(Vecs(dst), Vecs(a[:n]), Vecs(b[:n]), Vecs(c[:n]))
}

func blurGo(dst, a, b, c []Vec) {
	for i := range dst {
		for l := range Lanes {
			dst[i][l] = 0.25*(a[i][l]+c[i][l]) + 0.5*b[i][l]
		}
	}
}
