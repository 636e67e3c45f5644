//! What settlers, raiders and orders do.

use super::*;

#[test]
fn a_game_goes_from_the_menu_through_a_pause_and_leaves_nothing_behind() {
    let mut colony = Colony(simulation(1, 6));
    colony.order(Order::Build(Blueprint::Hut, LOT));
    assert_eq!(
        (colony.0.state(), colony.count::<Site>()),
        (Some(Screen::Menu), 0)
    );
    let exhibits = colony.0.len();

    colony.order(Order::Start);
    colony.order(Order::Leave);
    assert_eq!(colony.0.state(), Some(Play::Running));
    assert_eq!(
        (colony.count::<Settler>(), colony.count::<Raider>()),
        (6, 0)
    );

    colony.order(Order::Pause);
    let settler = colony.first::<Settler>();
    let place = colony.place_of(settler);
    colony.order(Order::Build(Blueprint::Hut, LOT));
    assert_eq!(
        (colony.place_of(settler), colony.count::<Site>()),
        (place, 1)
    );
    colony.order(Order::Resume);
    assert_ne!(colony.place_of(settler), place);

    colony.order(Order::Enlist(Arms::Bow, HOME));
    colony.skip_hour();
    colony.wait(60);
    colony.order(Order::Pause);
    colony.order(Order::Leave);
    assert_eq!(
        (colony.0.state(), colony.0.len()),
        (Some(Screen::Menu), exhibits)
    );
}

#[test]
fn settlers_are_shared_out_among_villages() {
    let colony = Colony::new(52);
    let (villages, settlers) = (colony.0.query::<&Village>(), colony.0.query::<&Settler>());
    let sizes = villages
        .entities()
        .map(|it| settlers.linked_to::<BelongsTo>(it).count());
    assert_eq!(Vec::from_iter(sizes), [18, 17, 17]);
}

#[test]
fn each_brings_home_what_their_tool_is_for() {
    let mut colony = Colony::new(2);
    colony.stock(50, 0);
    colony.wait_until(20, |it| it.store().wood > 0);
    assert_eq!(colony.store().wood, 3);

    colony.wait_until(20, |it| {
        let mut loads = it.0.query::<&Load>().into_iter();
        loads.any(|load| (load.good, load.amount) == (Good::Food, 4))
    });
    let before = colony.store().food;
    colony.wait_until(10, |it| it.store().food > before);
}

#[test]
fn a_plant_grows_back() {
    let mut colony = Colony::new(1);
    colony.wait_until(15, |it| it.count::<Load>() == 1);
    let taken =
        |colony: &Colony| -> u32 { colony.0.query::<&Source>().iter().map(|it| it.taken).sum() };
    assert_eq!(taken(&colony), 4);
    colony.stock(500, 500);
    colony.wait_until(15, |it| taken(it) == 3);
}

#[test]
fn the_hungry_eat_and_with_nothing_to_eat_they_starve() {
    let mut colony = Colony::new(1);
    colony.remove_all::<Source>();
    let settler = colony.first::<Settler>();
    colony.stock(3, 0);
    colony.0.get_mut::<Hunger>(settler).unwrap().seconds = 30;
    colony.wait_until(15, |it| !it.0.get::<Hunger>(settler).unwrap().is_hungry());
    assert_eq!(colony.store().food, 1);

    colony.0.get_mut::<Hunger>(settler).unwrap().seconds = 90;
    colony.hit(settler, 28, None);
    colony.wait_until(3, |it| it.0.state() == Some(Play::Lost));
    assert_eq!(colony.tally().fallen, 1);
}

#[test]
fn a_hut_takes_its_wood_gets_an_owner_and_raises_a_settler() {
    let mut colony = Colony::new(4);
    colony.remove_all::<Source>();
    colony.remove_all::<Camp>();
    colony.stock(100, 30);
    colony.order(Order::Build(Blueprint::Hut, LOT));
    colony.wait_until(30, |it| it.count::<Hut>() == 1 && it.count::<Load>() == 0);
    assert_eq!((colony.store().wood, colony.count::<Site>()), (14, 0));

    colony.wait_until(20, |it| it.count::<Settler>() == 5);
    let hut = colony.first::<Hut>();
    let owner_of = |colony: &Colony| colony.0.relations().source::<Owns>(hut);
    let owner = owner_of(&colony).unwrap();
    let tool = colony.targets::<Owns>(owner)[0];

    colony.hit(owner, 100, None);
    assert!(!colony.0.is_alive(tool) && colony.0.is_alive(hut));
    colony.wait_until(1, |it| owner_of(it).is_some());
}

#[test]
fn a_site_that_is_given_up_gives_its_wood_back() {
    let mut colony = Colony::new(1);
    colony.remove_all::<Source>();
    colony.stock(100, 4);
    colony.order(Order::Build(Blueprint::Tower, LOT));
    let site = colony.first::<Site>();
    colony.wait_until(25, |it| it.0.get::<Site>(site).unwrap().missing == 24);
    colony.order(Order::Cancel(LOT));
    assert_eq!((colony.store().wood, colony.count::<Site>()), (4, 0));
}

#[test]
fn the_orders_of_one_tick_see_each_other() {
    let mut colony = Colony::new(5);
    colony.stock(0, 13);
    for _player in 0..3 {
        colony.0.queue_input(Order::Build(Blueprint::Farm, LOT));
        colony.0.queue_input(Order::Enlist(Arms::Spear, HOME));
    }
    colony.wait(1);
    assert_eq!((colony.count::<Site>(), colony.store().wood), (1, 1));
    let settlers = colony.0.query::<&Settler>();
    let guards = settlers
        .entities()
        .filter(|&it| !colony.targets::<MemberOf>(it).is_empty());
    assert_eq!((guards.count(), colony.count::<Weapon>()), (2, 2));
    assert_eq!(colony.news(), "There is not enough wood for a spear");

    colony.order(Order::Dismiss(HOME));
    assert_eq!(colony.count::<Weapon>(), 1);
}

#[test]
fn orders_that_make_no_sense_change_nothing_however_many_they_are() {
    let (mut colony, mut untouched) = (Colony::new(3), Colony::new(3));
    for tile in [IVec2::MIN, IVec2::MAX, ivec2(-1, 5), ivec2(44, 0)] {
        for _ in 0..300 {
            colony.0.queue_input(Order::Build(Blueprint::Hut, tile));
            colony.0.queue_input(Order::Enlist(Arms::Bow, tile));
            colony.0.queue_input(Order::Rally(tile));
            colony.0.queue_input(Order::Cancel(HOME));
            colony.0.queue_input(Order::Dismiss(HOME));
            colony.0.queue_input(Order::Start);
        }
    }
    colony.wait(2);
    untouched.wait(2);
    assert_eq!(
        colony.0.checksum().unwrap(),
        untouched.0.checksum().unwrap()
    );

    (0..1500).for_each(|_| colony.0.queue_input(Order::Build(Blueprint::Hut, HOME)));
    colony.wait(1);
    assert_eq!(
        (colony.news(), colony.count::<Site>()),
        ("There is no room for that", 0)
    );
}

#[test]
fn guards_gather_at_the_banner_and_answer_an_alarm_unless_it_is_their_own() {
    let mut colony = Colony::new(2);
    colony.remove_all::<Camp>();
    colony.order(Order::Enlist(Arms::Spear, HOME));
    colony.order(Order::Rally(LOT));
    let (guard, banner) = (colony.first::<Settler>(), colony.first::<Squad>());
    assert_eq!(colony.targets::<MemberOf>(guard), [banner]);
    colony.skip_hour();
    colony.wait_until(5, |it| it.place_of(guard).distance(LOT.as_vec2()) < 1.5);

    let farm = colony.build("farm", Vec2::new(26.0, 16.0));
    colony.hit(guard, 1, Some(farm));
    colony.hit(farm, 1, None);
    assert!(colony.0.get::<Squad>(banner).unwrap().call.is_none());
    colony.hit(farm, 1, Some(guard));
    colony.wait_until(4, |it| it.place_of(guard).distance(it.place_of(farm)) < 1.0);
}

#[test]
fn raiders_come_at_dusk_fight_and_flee_at_dawn() {
    let mut colony = Colony::new(3);
    let camp = colony.first::<Camp>();
    let tower = colony.build("tower", colony.place_of(camp).lerp(HOME.as_vec2(), 0.6));
    colony.skip_hour();
    assert_eq!(colony.0.state(), Some(Hour::Night));
    colony.wait_until(10, |it| !it.targets::<Attacks>(tower).is_empty());
    colony.wait_until(10, |it| {
        it.tally().slain > 0 && it.0.get::<Health>(tower).unwrap().wounds > 0
    });
    assert_eq!(colony.count::<Raider>() + colony.tally().slain as usize, 6);

    colony.0.despawn(tower).unwrap();
    let slain = colony.tally().slain;
    colony.skip_hour();
    assert!(!colony.0.is_alive(camp) && colony.count::<Raider>() > 0);
    colony.wait_until(15, |it| it.count::<Raider>() == 0);
    assert_eq!((colony.tally().slain, colony.count::<Camp>()), (slain, 1));
}

#[test]
fn a_village_goes_with_its_hearth_and_the_game_with_the_last() {
    let mut colony = Colony::new(30);
    colony.hit(colony.first::<Village>(), 1000, None);
    colony.wait(2);
    assert_eq!((colony.count::<Settler>(), colony.count::<Camp>()), (15, 1));
    assert_eq!(colony.0.state(), Some(Play::Running));

    colony.hit(colony.first::<Village>(), 1000, None);
    colony.wait(2);
    assert_eq!(colony.0.state(), Some(Play::Lost));
}

#[test]
fn the_last_dawn_wins_and_the_next_game_starts_afresh() {
    let mut colony = Colony::new(2);
    for _ in 0..2 * NIGHTS {
        assert_eq!(colony.0.state(), Some(Play::Running));
        colony.skip_hour();
    }
    colony.order(Order::Resume);
    assert_eq!(colony.0.state(), Some(Play::Won));

    colony.order(Order::Leave);
    colony.order(Order::Start);
    assert_eq!(colony.0.resource::<Calendar>().unwrap().day, 1);
    assert_eq!(colony.0.state(), Some(Hour::Day));
}

#[test]
fn the_autopilot_builds_and_beats_off_the_first_raid() {
    let mut colony = Colony(simulation(1, USUAL_SETTLERS));
    colony.0.enable_system(Autopilot::id()).unwrap();
    colony.wait_until(60, |it| it.tally().slain == 6);
    assert!(
        colony.tally().built >= 2 && colony.tally().fallen <= 2,
        "{}",
        summary(&colony.0)
    );
}
