package simd

import "math"

// A key is a number whose lowest bits are replaced by its index. Keys of
// numbers that are not negative order as integers, to 1 part in 1,000.
const indexMask = MaxIndex - 1

// MaxIndex is the most values that Smallest and MostExceeding choose from.
const MaxIndex = 1 << 13

var (
	smallestAbove = smallestAboveGo
	mostExceeding = mostExceedingGo
	twoLargest    = twoLargestGo
	noFloor       = Ints{-1, -1, -1, -1, -1, -1, -1, -1}
)

func key(x float32, index int) int32 { return int32(math.Float32bits(x))&^indexMask | int32(index) }

// Smallest sets dst, in each lane, to the indices of the smallest magnitudes
// in values, rising. Magnitudes within 1 part in 1,000 may come in index order.
// len(dst) must be a multiple of 8; entries past len(values) are undefined.
func Smallest(dst []Ints, values []Vec) {
	floor := &noFloor
	for i := 0; i < len(dst); i += 8 {
		smallestAbove((*[8]Ints)(dst[i:]), values, floor)
		floor = &dst[i+7]
	}
	for i := range dst {
		for l := range Lanes {
			dst[i][l] &= indexMask
		}
	}
}

// smallestAboveGo finds the eight smallest keys above floor.
func smallestAboveGo(dst *[8]Ints, values []Vec, floor *Ints) {
	for l := range Lanes {
		best := [8]int32{}
		for i := range best {
			best[i] = math.MaxInt32
		}
		for index := range values {
			k := key(values[index][l], index) & math.MaxInt32
			if k <= floor[l] || k >= best[7] {
				continue
			}
			i := 7
			for ; i > 0 && best[i-1] > k; i-- {
				best[i] = best[i-1]
			}
			best[i] = k
		}
		for i, k := range best {
			dst[i][l] = k
		}
	}
}

// MostExceeding looks across all lanes, and returns the index into
// Floats(values) where |value+offset| exceeds its bound most, when weighted,
// to 1 part in 1,000. It returns −1 if it does nowhere.
func MostExceeding(values, bounds, weights []Vec, offset float32) int {
	k := mostExceeding(values, bounds[:len(values)], weights[:len(values)], offset)
	if k <= indexMask {
		return -1
	}
	return int(k & indexMask)
}

func mostExceedingGo(values, bounds, weights []Vec, offset float32) (best int32) {
	limits, factors := Floats(bounds), Floats(weights)
	for i, x := range Floats(values) {
		best = max(best, key((abs(x+offset)-limits[i])*factors[i], i))
	}
	return best
}

// TwoLargest returns the largest of values, and the next.
func TwoLargest(values []float32) (first, second float32) {
	first, second = twoLargest(Vecs(values))
	return admit(first, second, values[len(values)&^(Lanes-1):])
}

func twoLargestGo(values []Vec) (first, second float32) {
	return admit(-math.MaxFloat32, -math.MaxFloat32, Floats(values))
}

func admit(first, second float32, values []float32) (float32, float32) {
	for _, v := range values {
		if v > first {
			first, second = v, first
		} else if v > second {
			second = v
		}
	}
	return first, second
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) & math.MaxInt32) }
