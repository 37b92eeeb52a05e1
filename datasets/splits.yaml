# The sequences of each published split.
davis:
  train: [
    bear, bmx-bumps, boat, breakdance-flare, bus, car-turn, dance-jump, dog-agility, drift-turn,
    elephant, flamingo, hike, hockey, horsejump-low, kite-walk, lucia, mallard-fly, mallard-water,
    motocross-bumps, motorbike, paragliding, rhino, rollerblade, scooter-gray, soccerball, stroller,
    surf, swing, tennis, train]
  val: [
    blackswan, bmx-trees, breakdance, camel, car-roundabout, car-shadow, cows, dance-twirl, dog,
    drift-chicane, drift-straight, goat, horsejump-high, kite-surf, libby, motocross-jump,
    paragliding-launch, parkour, scooter-black, soapbox]
davis2017:
  train: [
    bear, bmx-bumps, boat, boxing-fisheye, breakdance-flare, bus, car-turn, cat-girl, classic-car,
    color-run, crossing, dance-jump, dancing, disc-jockey, dog-agility, dog-gooses, dogs-scale,
    drift-turn, drone, elephant, flamingo, hike, hockey, horsejump-low, kid-football, kite-walk,
    koala, lady-running, lindy-hop, longboard, lucia, mallard-fly, mallard-water, miami-surf,
    motocross-bumps, motorbike, night-race, paragliding, planes-water, rallye, rhino, rollerblade,
    schoolgirls, scooter-board, scooter-gray, sheep, skate-park, snowboard, soccerball, stroller,
    stunt, surf, swing, tennis, tractor-sand, train, tuk-tuk, upside-down, varanus-cage, walking]
  val: [
    bike-packing, blackswan, bmx-trees, breakdance, camel, car-roundabout, car-shadow, cows,
    dance-twirl, dog, dogs-jump, drift-chicane, drift-straight, goat, gold-fish, horsejump-high,
    india, judo, kite-surf, lab-coat, libby, loading, mbike-trick, motocross-jump,
    paragliding-launch, parkour, pigs, scooter-black, shooting, soapbox]
otb:
  "2013": [
    Basketball, Bolt, Boy, Car4, CarDark, CarScale, Coke, Couple, Crossing, David, David2, David3,
    Deer, Dog1, Doll, Dudek, FaceOcc1, FaceOcc2, Fish, FleetFace, Football, Football1, Freeman1,
    Freeman3, Freeman4, Girl, Ironman, Jogging, Jumping, Lemming, Liquor, Matrix, Mhyang,
    MotorRolling, MountainBike, Shaking, Singer1, Singer2, Skating1, Skiing, Soccer, Subway, Suv,
    Sylvester, Tiger1, Tiger2, Trellis, Walking, Walking2, Woman]
