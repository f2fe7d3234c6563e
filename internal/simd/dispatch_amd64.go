//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func init() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return
	}
	accelerated = true
	project, dots, combine, gather, scatter = projectAVX2, dotsAVX2, combineAVX2, gatherAVX2, scatterAVX2
	mixRows, addToRows, addGram8 = mixRowsAVX2, addToRowsAVX2, addGram8AVX2
	dotsWith, mixWide, addOuterWide = dotsWithAVX2, mixWideAVX2, addOuterWideAVX2
	Fused = map[string]FusedFilters{
		"I,|Ix|,|Iy|,|Ixx|,|Iyy|": plainEdgesAVX2, "C,|Ix|,|Iy|,|Ixx|,|Iyy|": centredEdgesAVX2,
		"C,|C|,edge,spot,|saddle|": shapesAVX2, "C,Ix,Iy,Ixx,Iyy,Ixy": derivativesAVX2,
	}
	twoLargest, smallestAbove, mostExceeding = twoLargestAVX2, smallestAboveAVX2, mostExceedingAVX2
	arc, roots, shrink = arcAVX2, rootsAVX2, shrinkAVX2
	cellGaps, cellColours, log2, blur = cellGapsAVX2, cellColoursAVX2, log2AVX2, blurAVX2
	weightedSum, deinterleave, surprise = weightedSumAVX2, deinterleaveAVX2, surpriseAVX2
	larger, smaller, raise = largerAVX2, smallerAVX2, raiseAVX2
	sweep, rotate, squaredGaps = sweepAVX2, rotateAVX2, squaredGapsAVX2
	expandLuma, greyFromBGR = expandLumaAVX2, greyFromBGRAVX2
	addBytes, roundToBytes = addBytesAVX2, roundToBytesAVX2
	loadGrey, loadChannel, halve, sum = loadGreyAVX2, loadChannelAVX2, halveAVX2, sumAVX2
	filter, exceed, findArcs, intersect = filterAVX2, exceedAVX2, findArcsAVX2, intersectAVX2
	multiply, leaders = multiplyAVX2, leadersAVX2
	moments = [...]func([]int32, []int16, int){
		2: moments2AVX2, 3: moments3AVX2, 4: moments4AVX2, 5: moments5AVX2,
		6: moments6AVX2, 7: moments7AVX2, 8: moments8AVX2,
	}
	unrolled = map[int]*spdKernels{
		2: {factor2AVX2, relate2AVX2, addInverses2AVX2},
		3: {factor3AVX2, relate3AVX2, addInverses3AVX2},
		4: {factor4AVX2, relate4AVX2, addInverses4AVX2},
		5: {factor5AVX2, relate5AVX2, addInverses5AVX2},
		6: {factor6AVX2, relate6AVX2, addInverses6AVX2},
		7: {factor7AVX2, relate7AVX2, addInverses7AVX2},
		8: {factor8AVX2, relate8AVX2, addInverses8AVX2},
	}
}
