"""COCO's 80 kinds of object and the words for them. The words are model-labelled.

Each line is a kind's names. Those after a semicolon may mean something else too: in a reference they vouch for the
kind, but in a model's caption they do not claim it.
"""

FEMALE = ("woman", "women", "girl", "lady", "ladies", "female", "mother", "mom", "bride", "daughter")
MALE = ("man", "men", "boy", "guy", "gentleman", "gentlemen", "male", "father", "dad", "groom", "son")
_PEOPLE = ", ".join(word for word in FEMALE + MALE if word not in ("female", "male", "mother"))

_TABLE = f"""
person, people, {_PEOPLE}, child, children, kid, toddler, teenager, player, skier, snowboarder, surfer, skateboarder,\
 skater, rider, biker, cyclist, batter, catcher, umpire, chef, officer, soldier, worker, student, pedestrian, crowd;\
 baby, babies, adult, male, female, mother, couple, family, team, friend, passenger, pitcher, someone, somebody, hand
bicycle; bike, cyclist, bicyclist
car, taxi, suv, sedan, jeep, van, minivan; vehicle, traffic, cab
motorcycle, motorbike, motor bike, dirt bike, moped, motor cycle; bike, scooter, motorcyclist
airplane, plane, jet, airliner, jetliner, aircraft, biplane, aeroplane
bus, minibus; trolley
train, locomotive, tram; trolley, subway
truck, pickup, lorry, firetruck, fire engine; vehicle
boat, ship, sailboat, canoe, kayak, yacht, ferry, motorboat, speedboat, rowboat; raft, barge, vessel
traffic light, stoplight, stop light, traffic signal; street light, streetlight, signal, red light, green light
hydrant
stop sign; sign
parking meter; meter
bench
bird, duck, goose, geese, swan, seagull, gull, pigeon, parrot, owl, eagle, hawk, pelican, heron, flamingo, penguin,\
 ostrich, peacock, sparrow, hummingbird, rooster; chicken, turkey, crane
cat, kitten, kitty, kitties; tabby
dog, puppy, puppies, pup, terrier, retriever, poodle, bulldog, pug, beagle, collie, labrador, chihuahua
horse, pony, ponies, foal, stallion; horseback
sheep, lamb, ram; goat
cow, cattle, bull, ox, oxen; calf, calves
elephant
bear, panda, grizzly; cub
zebra
giraffe
backpack, knapsack, rucksack; bag, back pack
umbrella, parasol
handbag, purse; bag
tie, necktie, bowtie
suitcase, luggage, briefcase, suit case; bag, baggage
frisbee; disc, disk, frisbe
ski; skier, skiing
snowboard, snow board; snowboarder, snowboarding, board
ball; baseball, football, basketball, volleyball
kite
bat; batter, batting
glove, mitt
skateboard, skate board; skateboarder, skateboarding, skater, board
surfboard, surf board; surfer, surfing, board
racket, racquet
bottle
wine glass, wineglass, glass of wine, glasses of wine; glass, wine
cup, mug, teacup; glass, coffee, drink
fork; utensil, silverware
knife, knives; utensil, silverware
spoon; utensil, silverware
bowl; dish
banana; fruit
apple; fruit
sandwich, burger, hamburger, cheeseburger; sub
oranges, tangerine; orange, fruit
broccoli; vegetable, veggie
carrot; vegetable, veggie
hot dog, hotdog; sausage
pizza
donut, doughnut; pastry, pastries
cake, cupcake, cheesecake; dessert
chair, armchair, stool, recliner; seat, furniture
couch, sofa, loveseat, futon; furniture
potted plant, houseplant, house plant; plant
bed, mattress
table, desk
toilet, urinal; commode
television, tv, monitor; screen
laptop; computer, notebook, lap top
mouse, mice
remote; controller, wii
keyboard
phone, cellphone, smartphone, telephone, iphone
microwave; appliance
oven, stove, stovetop; range, appliance
toaster; appliance
sink; basin
refrigerator, fridge, freezer; appliance
book; bookshelf, bookshelves, bookcase
clock
vase
scissors; shears
teddy bear, teddy, teddybear, stuffed bear, stuffed animal; toy
hair dryer, hair drier, blow dryer, hairdryer; dryer
toothbrush, tooth brush; brush, brushing
"""
# Phrases that hold a kind's name and do not mean that kind.
OTHER_THINGS = (
    "train station", "train track", "bus stop", "bus station", "ski slope", "ski lift", "ski resort", "ski pole",
    "jet ski", "toilet paper", "ball game", "flower bed", "pizza box",
)  # fmt: skip
# Phrases whose first word names another kind, and the kind that they mean.
COMPOUNDS = {"train car": "train", "microwave oven": "microwave", "toaster oven": "toaster", "toilet bowl": "toilet"}


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name)


_LINES = [line.partition(";") for line in _TABLE.strip().splitlines()]
CLAIMED_BY = {_names(sure)[0]: _names(sure) for sure, _, _ in _LINES}
VOUCHED_BY = {_names(sure)[0]: _names(sure) + _names(loose) for sure, _, loose in _LINES}
