package simd

// Side is the side of the blocks that the plane primitives take.
const Side = 32

// Planes are square images of int16 with a side of 32, 16 or 8, row by row
// without padding. The primitives below see them as flat runs, so that a pixel's
// neighbour is at a fixed offset; a mask discards what wraps round a row's end.
// Every run's length is a positive multiple of 16.

// A Mask keeps (−1) or clears (0) the pixels of a run, repeating every 32.
type Mask [Side]int16

// InteriorMask returns the mask that clears border columns on each side of a plane.
func InteriorMask(side, border int) *Mask {
	var m Mask
	for i := range m {
		if x := i % side; x >= border && x < side-border {
			m[i] = -1
		}
	}
	return &m
}

// A Stencil is the filter a[i] + Second·b[i] + Third·c[i] + Offset.
// Sums, differences and second differences have loops of their own.
type Stencil struct {
	Second, Third, Offset int16
	Absolute              bool
}

var (
	loadGrey    = loadGreyGo
	loadChannel = loadChannelGo
	halve       = halveGo
	sum         = sumGo
	filter      = filterGo
	moments     = [9]func(dst []int32, runs []int16, length int){} // by the number of runs
)

// LoadBlock copies one channel of the block at the start of pix to a plane.
// A pixel has 1 or 3 channels, and rows are stride bytes apart.
func LoadBlock(dst []int16, pix []uint8, stride, channels, channel int) {
	dst, pix = dst[:Side*Side], pix[:(Side-1)*stride+Side*channels]
	if channels == 1 {
		loadGrey(dst, pix, stride)
	} else {
		loadChannel(dst, pix, stride, int16(channel))
	}
}

func loadGreyGo(dst []int16, pix []uint8, stride int) {
	for y := range Side {
		for x, v := range pix[y*stride:][:Side] {
			dst[y*Side+x] = int16(v)
		}
	}
}

func loadChannelGo(dst []int16, pix []uint8, stride int, channel int16) {
	for i := range dst {
		dst[i] = int16(pix[i/Side*stride+i%Side*3+int(channel)])
	}
}

// Halve reduces a plane of side 32 or 16 by 2×2 cells, such that both smaller
// planes hold twice the mean of the block's pixels.
func Halve(dst, src []int16, side int) { halve(dst[:side*side/4], src[:side*side], side) }

func halveGo(dst, src []int16, side int) {
	shift := Side / side
	for y := range side / 2 {
		top, bottom, out := src[2*y*side:][:side], src[(2*y+1)*side:][:side], dst[y*side/2:][:side/2]
		for x := range out {
			out[x] = (top[2*x] + top[2*x+1] + bottom[2*x] + bottom[2*x+1] + 1<<shift>>1) >> shift
		}
	}
}

// Sum adds up a run.
func Sum(run []int16) int32 { return sum(run) }

func sumGo(run []int16) (total int32) {
	for _, v := range run {
		total += int32(v)
	}
	return total
}

// Filter sets dst to the stencil of runs a, b and c, under a mask.
func Filter(dst, a, b, c []int16, s *Stencil, mask *Mask) {
	filter(dst, a[:len(dst)], b[:len(dst)], c[:len(dst)], s, mask)
}

func filterGo(dst, a, b, c []int16, s *Stencil, mask *Mask) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for i := range dst {
		v := a[i] + s.Second*b[i] + s.Third*c[i] + s.Offset
		if s.Absolute {
			v = max(v, -v)
		}
		dst[i] = v & mask[i%Side]
	}
}

// FusedFilters fills several runs of the given length, end to end, in one pass
// over plane[from:] and its neighbours. It checks no bounds.
type FusedFilters func(runs, plane []int16, from, length, side int, mean int16, mask *Mask)

// Fused holds the kernels for some lists of package covariance's features.
// Their twin is a Filter for each feature.
var Fused map[string]FusedFilters

// Moments sets the packed matrix dst to the inner products of n runs of the
// given length, which lie end to end. The sums must fit an int32. dst is padded
// to a multiple of 8.
func Moments(dst []int32, runs []int16, n, length int) {
	dst, runs = dst[:Groups(Triangle(n))*Lanes], runs[:n*length]
	if n < len(moments) && moments[n] != nil {
		moments[n](dst, runs, length)
		return
	}
	for i := range n {
		for j := range i + 1 {
			var total int32
			a, b := runs[i*length:][:length], runs[j*length:][:length]
			for k := range a {
				total += int32(a[k]) * int32(b[k])
			}
			dst[Triangle(i)+j] = total
		}
	}
}
