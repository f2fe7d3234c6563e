package segment

// ContextColumns relates two context nets. Of the first net's numFeatures, the second
// has those that are listed, where -1 stands for one that the first lacks. The result
// holds, for each input of the second, the same input's number in the first, or -1.
func ContextColumns(features []int, numFeatures int, place bool) []int {
	columns := []int{0}
	for blur := range contextBlurs {
		for _, feature := range features {
			if feature >= 0 {
				feature += 1 + blur*numFeatures
			}
			columns = append(columns, feature)
		}
	}
	if place {
		for i := range PlaceInputs {
			columns = append(columns, ContextInputs(numFeatures)-PlaceInputs+i)
		}
	}
	return columns
}
