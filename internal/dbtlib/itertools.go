package dbtlib

import (
	"slices"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// itertoolsModule leaves out the iterators that never end.
func itertoolsModule(name string) jinja.Value {
	var run body
	switch name {
	case "chain":
		run = func(s *jinja.State, args jinja.Args) jinja.Value {
			return jinja.NewGenerator(slices.Concat(itemsOfEach(s, args.Positional)...))
		}
	case "zip_longest":
		run = func(s *jinja.State, args jinja.Args) jinja.Value {
			return zip(s, args.Positional, orNone(args.Keyword("fillvalue")))
		}
	case "product":
		run = product
	case "permutations":
		run = arrangements(func(chosen []int, next int) bool { return !slices.Contains(chosen, next) })
	case "combinations":
		run = arrangements(func(chosen []int, next int) bool { return len(chosen) == 0 || next > chosen[len(chosen)-1] })
	case "combinations_with_replacement":
		run = arrangements(func(chosen []int, next int) bool { return len(chosen) == 0 || next >= chosen[len(chosen)-1] })
	default:
		return nil
	}
	return function(name, run)
}

func itemsOfEach(s *jinja.State, sources []jinja.Value) [][]jinja.Value {
	lists := make([][]jinja.Value, len(sources))
	for i, source := range sources {
		lists[i] = s.Items(source)
	}
	return lists
}

// zip stops with the shortest source or, given a filler, with the longest.
func zip(s *jinja.State, sources []jinja.Value, filler jinja.Value) jinja.Value {
	lists := itemsOfEach(s, sources)
	var tuples []jinja.Value
	for i := 0; ; i++ {
		s.Spend(len(lists))
		tuple, filled := make(jinja.Tuple, len(lists)), 0
		for j, list := range lists {
			if tuple[j] = filler; i < len(list) {
				tuple[j] = list[i]
			} else {
				filled++
			}
		}
		if filled == len(lists) || filled > 0 && filler == nil {
			return jinja.NewGenerator(tuples)
		}
		tuples = append(tuples, tuple)
	}
}

func product(s *jinja.State, args jinja.Args) jinja.Value {
	pools := s.Operate("*", jinja.Tuple(args.Positional), args.Or(-1, "repeat", jinja.Int(1)))
	return choose(s, itemsOfEach(s, s.Items(pools)), func([]int, int) bool { return true })
}

func arrangements(allowed func(chosen []int, next int) bool) body {
	return func(s *jinja.State, args jinja.Args) jinja.Value {
		items := s.Items(s.Need(args, 0, "iterable"))
		length := len(items)
		if r := args.Get(1, "r"); !isNone(r) {
			length = s.Int(r)
		}
		s.Spend(length)
		return choose(s, slices.Repeat([][]jinja.Value{items}, length), allowed)
	}
}

// choose lists every allowed way to take one item from each pool. allowed sees positions.
func choose(s *jinja.State, pools [][]jinja.Value, allowed func(chosen []int, next int) bool) jinja.Value {
	ways := [][]int{nil}
	for _, pool := range pools {
		var longer [][]int
		for _, chosen := range ways {
			s.Spend(len(pool) * (len(chosen) + 1))
			for next := range pool {
				if allowed(chosen, next) {
					longer = append(longer, append(slices.Clip(chosen), next))
				}
			}
		}
		ways = longer
	}
	tuples := make([]jinja.Value, len(ways))
	for i, chosen := range ways {
		tuple := make(jinja.Tuple, len(chosen))
		for j, position := range chosen {
			tuple[j] = pools[j][position]
		}
		tuples[i] = tuple
	}
	return jinja.NewGenerator(tuples)
}
