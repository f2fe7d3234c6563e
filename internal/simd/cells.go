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

// CellColours sums each channel of a BGR image over each cell of its first row of
// cells. The image's rows have no padding, and beyond its edges its pixels repeat.
func CellColours(blue, green, red []Vec, pix []uint8, width int) {
	const vectorBytes, readAhead = 3 * Lanes * CellSide, 4
	n, stride := len(blue), 3*width
	lastRowBytes := min(stride, len(pix)-(CellSide-1)*stride-readAhead)
	whole := min(n, max(lastRowBytes, 0)/vectorBytes)
	cellColours(blue[:whole], green[:whole], red[:whole], pix, stride)
	sumColoursFrom(whole*Lanes, blue, green, red, pix, stride)
}

func cellColoursGo(blue, green, red []Vec, pix []uint8, stride int) {
	sumColoursFrom(0, blue, green, red, pix, stride)
}

func sumColoursFrom(firstCell int, blue, green, red []Vec, pix []uint8, stride int) {
	for cell := firstCell; cell < len(blue)*Lanes; cell++ {
		var b, g, r int
		for y := range CellSide {
			row := pix[min(y*stride, len(pix)-stride):][:stride]
			for x := range CellSide {
				pixel := row[min(3*(cell*CellSide+x), stride-3):][:3]
				b, g, r = b+int(pixel[0]), g+int(pixel[1]), r+int(pixel[2])
			}
		}
		Floats(blue)[cell], Floats(green)[cell], Floats(red)[cell] = float32(b), float32(g), float32(r)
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
