package replay

// The words that all subjects share. subject.fill explains the slots.
var (
	seasons = []string{"spring", "summer", "autumn", "winter"}
	months  = []string{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}

	placeWords = []string{
		"ash", "mill", "stone", "fern", "brook", "elm", "north", "holly", "thorn", "amber", "lark", "willow",
		"copper", "maple", "west", "heath", "cedar", "slate", "harbour", "moss", "birch", "clay", "frost", "juniper",
	}
	placeMiddles = []string{"", "ing", "en", "er", "le", "wood", "well", "land", "mere", "burn", "den", "ridge"}
	placeEndings = []string{"ton", "ford", "by", "ham", "wick", "field", "stead", "bury", "gate", "worth", "combe", "thorpe"}
	paperWords   = []string{"journal", "gazette", "notebook", "almanac", "post", "review", "letters", "weekly", "corner", "circle", "digest", "chronicle"}

	vagueSections = []string{"Articles", "Guides", "Journal", "Projects", "Features", "Weekend", "Advice", "Stories"}
	vagueAnchors  = []string{"this piece", "an earlier post", "these notes", "this page", "a longer account", "part two"}

	titles = []string{
		"How to %d", "When to %d", "Why the %t matters", "The %k %t in %s", "Getting to know the %t",
		"%n things to check before you %d", "The %t and the %t", "What to do about the %k %t", "A simple way to %d",
	}
	vagueTitles = []string{
		"Notes from %p", "What I learned last %s", "A weekend in %p", "Your questions for %m",
		"%n mistakes I made this %s", "A letter from %p", "Looking back on %m",
	}
	headings = []string{"The %t", "Before you %d", "What comes next", "Common mistakes", "In %s"}
	pointers = []string{"For more on the %t, see", "If you plan to %d, read", "The %k %t is covered in"}
	bylines  = []string{"Posted on %n %m.", "%n comments.", "Sent in from %p in %m.", "A %n minute read."}

	sentences = []string{
		"Before you %d, take a close look at the %t.",
		"The %t needs the most attention in %s, and so does the %t.",
		"Most beginners %d too early and forget about the %t.",
		"It takes about %n minutes to %d once the %t is ready.",
		"If the %t looks %k, it is time to %d.",
		"Last %s I had to %d twice because of one %k %t.",
		"A good %t makes it much easier to %d.",
		"People in %p still %d every %m.",
		"You can learn a great deal about the %t by watching the %t.",
		"There is no need to %d until you have checked the %t.",
		"My first %t was far too %k, and the %t suffered for it.",
		"Keep a record of each %t, and of the day you %d.",
		"The difference between the %k %t and the %k one soon shows.",
		"Some prefer to %d first and %d afterwards.",
		"Nothing spoils the %t faster than neglecting the %t.",
		"By the end of %m the %t should be %k.",
		"An old hand from %p showed me how to %d without harming the %t.",
		"When in doubt, leave the %t alone and %d instead.",
	}
	smallTalk = []string{
		"It rained for most of %m, which did not help.",
		"Several readers have written to ask about this.",
		"I have been at it for %n years and am still learning.",
		"We drove over to %p early and stayed until dark.",
		"Opinions differ, and you will soon have your own.",
		"None of this has to be expensive.",
		"A neighbour from %p stopped by, and we talked it over with a pot of tea.",
		"Patience counts for more than talent here.",
		"The local club meets in %p on the first Tuesday of the month.",
		"Write down what you did, because by %s you will have forgotten.",
		"The children lost interest after %n minutes.",
		"It went better than I had any right to expect.",
		"The library in %p has a whole shelf of books that disagree.",
		"That is a story for another day.",
	}

	welcomes = []string{
		"is written by volunteers and comes out when there is something to say. Browse the sections, or start with the latest posts.",
		"collects practical advice from its readers. Here is what is new in each section.",
		"has been online for many years. New visitors may like to begin with the posts below.",
	}
	listIntroductions = []string{"All posts in this section, newest first.", "Browse the archive of this section.", "An index of everything filed here."}
	footers           = []string{
		"is made in %p for everyone who likes to %d. Subscribe to the newsletter for monthly news of the %t and the %t. All rights reserved.",
		"is supported by its members. Visit our shop in %p for every %t and %t. No part of this site may be copied without permission.",
		"is independent and carries no advertising. This site uses cookies to remember your settings. Printed copies are sold in %p.",
	}
	// serviceTexts are in the order of servicePages.
	serviceTexts = [...]string{
		"began as a photocopied sheet and moved online later. A small team of editors reads every submission, and corrections are welcome.",
		"answers letters within a week. Use the form to reach the editors, to offer an article or to report a broken link.",
		"stores your address only to send the newsletter, and never shares it. You may ask to have your data deleted at any time.",
	}
)
