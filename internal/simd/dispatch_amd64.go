//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func init() {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasFMA {
		return
	}
	useKernels()
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VNNI && x.HasAVX512BITALG {
		useAVX512()
	}
}

// useAVX512 replaces the kernels that take most of a frame's time. The results keep every bit.
func useAVX512() {
	multiply, weightedSum, surprise = multiplyAVX512, weightedSumAVX512, surpriseAVX512
	project, sum, filter = projectAVX512, sumAVX512, filterAVX512
	exceed, findArcs, intersect = exceedAVX512, findArcsAVX512, intersectAVX512
	Fused = map[string]FusedFilters{
		"I,|Ix|,|Iy|,|Ixx|,|Iyy|": plainEdgesAVX512, "C,|Ix|,|Iy|,|Ixx|,|Iyy|": centredEdgesAVX512,
		"C,|C|,edge,spot,|saddle|": shapesAVX512, "C,Ix,Iy,Ixx,Iyy,Ixy": derivativesAVX512,
	}
	moments = [...]func([]int32, []int16, int){
		2: moments2AVX512, 3: moments3AVX512, 4: moments4AVX512, 5: moments5AVX512,
		6: moments6AVX512, 7: moments7AVX512, 8: moments8AVX512,
	}
}
