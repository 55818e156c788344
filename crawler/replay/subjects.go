package replay

import (
	"strconv"
	"strings"
)

// A subject is the words that articles on it are made of. Neighbouring subjects
// share some, such as honey, frame and season, so that no one word gives a label away.
type subject struct {
	name, topic                    string
	sections, things, tasks, kinds []string
}

func newSubject(name, topic, sections, things, tasks, kinds string) *subject {
	split := func(list string) []string { return strings.Split(strings.Join(strings.Fields(list), " "), ", ") }
	return &subject{name, topic, split(sections), split(things), split(tasks), split(kinds)}
}

func newSubjects() []*subject {
	return []*subject{
		newSubject("beekeeping", "beekeeping bees hive honey", "Beekeeping, The Apiary, Bees and Honey, Hive Notes",
			`hive, colony, queen, honey, bee, brood, swarm, frame, comb, apiary, nectar, pollen, smoker, wax, varroa count,
			honey super, drone cell, nucleus, veil, extractor, propolis, feeder, entrance, winter cluster, queen excluder, forage`,
			`inspect the hive, feed the bees, mark the queen, catch a swarm, extract the honey, split a colony, treat for mites,
			light the smoker, melt down old comb, start beekeeping, unite two colonies, uncap the frames`,
			"docile, crowded, queenless, capped, golden, healthy, busy, sticky"),
		newSubject("cycling", "cycling bicycle ride gears", "Cycling, On Two Wheels, Rides, The Bike Shed",
			`bicycle, chain, saddle, tyre, wheel, gear, frame, brake, pedal, handlebar, route, climb, helmet, derailleur, spoke,
			pannier, puncture, cassette, inner tube, mudguard, descent, pump, crank, cycle lane, headwind, fork`,
			`ride to work, mend a puncture, oil the chain, adjust the brakes, true a wheel, raise the saddle, index the gears,
			plan a cycling tour, pump the tyres, climb out of the saddle, wrap the handlebar, pack the panniers`,
			"steep, lightweight, worn, muddy, fast, squeaky, tubeless, smooth"),
		newSubject("gardening", "gardening garden plants soil", "Gardening, The Allotment, Growing, Beds and Borders",
			`garden, soil, seedling, compost, border, flower, tomato, greenhouse, bulb, cold frame, mulch, rose, hedge, lawn, pollen,
			trowel, slug, raised bed, perennial, lavender, root, harvest, weed, cutting, bumblebee, fork`,
			`sow the seeds, water the plants, prune the roses, turn the compost, weed the borders, take cuttings, feed the soil,
			plant bulbs, start gardening, attract bees, stake the tomatoes, mow the lawn`,
			"hardy, shady, fertile, leafy, fragrant, healthy, crowded, overgrown"),
		newSubject("astronomy", "astronomy telescope stars planets", "Astronomy, Night Sky, Stargazing, The Observatory",
			`telescope, planet, star, moon, galaxy, eyepiece, nebula, orbit, comet, constellation, eclipse, mount, mirror, crater,
			meteor shower, star cluster, aperture, horizon, tripod, filter, magnitude, finder, lens, equinox, aurora, exposure`,
			`align the telescope, observe the planets, find a dark sky, sketch the moon, track a comet, split a double star,
			photograph a galaxy, collimate the mirror, take up astronomy, count meteors, read a star chart, stack the frames`,
			"faint, bright, distant, lunar, celestial, sharp, hazy, polar"),
		newSubject("baking", "baking bread dough oven", "Baking, Bread, The Oven, Cakes and Loaves",
			`dough, loaf, oven, flour, bread, crust, yeast, starter, butter, pastry, cake, honey, crumb, tin, sugar,
			batter, gluten, recipe, rye, sponge, icing, whisk, biscuit, filling, glaze, rolling pin`,
			`knead the dough, bake bread, heat the oven, feed the starter, shape a loaf, sift the flour, roll the pastry,
			whisk the eggs, prove it overnight, start baking, cream the butter, score the crust`,
			"crisp, golden, sticky, airy, sweet, dense, stale, wholemeal"),
		newSubject("birdwatching", "birdwatching birds nest binoculars", "Birdwatching, Birds, The Hide, Sightings",
			`bird, nest, flock, plumage, warbler, song, migration, feeder, heron, hide, wing, marsh, owl, finch, colony,
			brood, beak, estuary, kestrel, roost, field guide, fledgling, wader, telescope, hedge, dawn chorus`,
			`watch the birds, focus the binoculars, identify a warbler, fill the feeder, count the flock, put up a nest box,
			learn bird calls, visit the marsh, go birdwatching, ring a fledgling, log a sighting, scan the estuary`,
			"rare, migrant, speckled, shy, juvenile, distant, noisy, resident"),
		newSubject("woodworking", "woodworking wood saw joints", "Woodworking, The Workshop, Timber, At the Bench",
			`wood, joint, saw, chisel, plane, grain, bench, oak, board, dovetail, clamp, glue, frame, timber, drawer,
			mortise, lathe, wax, veneer, sandpaper, walnut, tenon, varnish, mallet, shelf, sawdust`,
			`sharpen a chisel, plane a board, cut the joints, sand the wood, glue up a frame, saw to the line, turn a bowl,
			season the timber, take up woodworking, fit a drawer, oil the bench, chop a mortise`,
			"square, seasoned, knotty, smooth, blunt, warped, sturdy, rough"),
		newSubject("budgeting", "budgeting money savings debt", "Budgeting, Money, Savings, Household Bills",
			`budget, money, savings account, debt, income, bill, mortgage, pension, interest rate, loan, tax, rent, salary, expense, bank,
			credit card, insurance, overdraft, deposit, receipt, emergency fund, fee, statement, refund, subscription, spreadsheet`,
			`save money, pay off a debt, set a budget, track your spending, switch banks, cut the bills, file a tax return,
			compare prices, start budgeting, check the statement, build a pension, split the rent`,
			"monthly, fixed, thrifty, costly, overdue, healthy, modest, annual"),
	}
}

// fill appends a pattern with its slots filled: %t is a thing, %k a kind of thing,
// %d something to do, %s a season, %m a month, %n a number and %p a made-up place,
// which gives the vocabulary the long tail that real text has.
func (s *subject) fill(out []byte, d *dice, pattern string) []byte {
	for {
		before, after, found := strings.Cut(pattern, "%")
		if out = append(out, before...); !found {
			return out
		}
		switch after[0] {
		case 't':
			out = append(out, favour(d, s.things)...)
		case 'k':
			out = append(out, pick(d, s.kinds)...)
		case 'd':
			out = append(out, favour(d, s.tasks)...)
		case 's':
			out = append(out, pick(d, seasons)...)
		case 'm':
			out = append(out, pick(d, months)...)
		case 'n':
			out = strconv.AppendInt(out, int64(d.between(2, 28)), 10)
		case 'p':
			out = append(out, capital(favour(d, placeWords))...)
			out = append(out, favour(d, placeMiddles)...)
			out = append(out, favour(d, placeEndings)...)
		}
		pattern = after[1:]
	}
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" ,:?", r) }), "-")
}
