//! Aliasing that the borrow checker must refuse.

include!("setting.rs");

// fails: E0499
fn two_writing_pools_at_once(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    both(cx.pools.writers().len(), cx.pools.players());
    #[cfg(feature = "wrong")]
    both(cx.pools.writers(), cx.pools.players());
}

// fails: E0502
fn a_reading_pool_beside_a_writing_one(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    both(cx.pools.readers(), cx.pools.maybe());
    #[cfg(feature = "wrong")]
    both(cx.pools.readers(), cx.pools.writers());
}

// fails: E0502
fn a_lookup_by_type_inside_a_writing_loop(cx: &mut Context<Game>, id: Entity) {
    let mut rows = cx.pools.writers().iter_mut();
    #[cfg(not(feature = "wrong"))]
    both(cx.commands.is_alive(id), rows.next());
    #[cfg(feature = "wrong")]
    both(cx.pools.get::<A>(id), rows.next());
}

// fails: E0499
fn a_pool_beside_a_split(cx: &mut Context<Game>) {
    let (players, foes) = cx.pools.split(|f| (f.players, f.foes));
    #[cfg(not(feature = "wrong"))]
    both(foes, players);
    #[cfg(feature = "wrong")]
    both(cx.pools.writers(), players);
}

// fails: E0499
fn one_row_looked_up_twice(cx: &mut Context<Game>, id: Entity) {
    let pool = cx.pools.writers();
    #[cfg(not(feature = "wrong"))]
    both(pool.get(id), pool.get(id));
    #[cfg(feature = "wrong")]
    both(pool.get_mut(id), pool.get_mut(id));
}

// fails: E0499
fn one_entity_looked_up_twice(world: &mut World, id: Entity) {
    #[cfg(not(feature = "wrong"))]
    both(world.get::<A>(id), world.get::<A>(id));
    #[cfg(feature = "wrong")]
    both(world.get_mut::<A>(id), world.get_mut::<A>(id));
}

// fails: E0502
fn slices_beside_a_writing_loop(cx: &mut Context<Game>) {
    let pool = cx.pools.writers();
    #[cfg(not(feature = "wrong"))]
    both(pool.slices(), pool.iter());
    #[cfg(feature = "wrong")]
    both(pool.slices(), pool.iter_mut());
}

// fails: E0596
fn writing_through_a_shared_pool(cx: &mut Context<Game>) {
    let (writers, _) = cx.pools.split(|f| (f.writers, f.unrelated));
    let shared = &*writers;
    #[cfg(not(feature = "wrong"))]
    shared.iter();
    #[cfg(feature = "wrong")]
    shared.iter_mut();
}

// fails: E0502
fn despawning_inside_a_query(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    for id in Vec::from_iter(world.query::<Entity>()) {
        _ = world.despawn(id)
    }
    #[cfg(feature = "wrong")]
    for id in world.query::<Entity>() {
        _ = world.despawn(id)
    }
}

// fails: E0521
fn a_row_escaping_each(cx: &mut Context<Game>) {
    let mut kept = Vec::new();
    #[cfg(not(feature = "wrong"))]
    cx.pools.writers().each(|row, _| kept.push(row.0));
    #[cfg(feature = "wrong")]
    cx.pools.writers().each(|row, _| kept.push(row));
}

// fails: E0521
fn another_row_escaping_each(cx: &mut Context<Game>, id: Entity) {
    let mut kept = Vec::new();
    #[cfg(not(feature = "wrong"))]
    cx.pools
        .writers()
        .each(|_, others| kept.push(others.get(id).is_some()));
    #[cfg(feature = "wrong")]
    cx.pools
        .writers()
        .each(|_, others| kept.push(others.get(id)));
}

// fails: E0594
fn writing_the_others_in_each(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools
        .writers()
        .each(|me, others| others.iter().for_each(|other| me.0 = other.0));
    #[cfg(feature = "wrong")]
    cx.pools
        .writers()
        .each(|me, others| others.iter().for_each(|other| other.0 = me.0));
}

// fails: E0521
fn a_row_escaping_each_pair(cx: &mut Context<Game>) {
    let mut kept = Vec::new();
    #[cfg(not(feature = "wrong"))]
    cx.pools.writers().each_pair(|first, _| kept.push(first.0));
    #[cfg(feature = "wrong")]
    cx.pools.writers().each_pair(|first, _| kept.push(first));
}

// fails: lifetime
fn a_row_escaping_through_a_break(cx: &mut Context<Game>) {
    use std::ops::ControlFlow::Break;
    #[cfg(not(feature = "wrong"))]
    let _ = cx.pools.writers().try_each_pair(|first, _| Break(first.0));
    #[cfg(feature = "wrong")]
    let _ = cx.pools.writers().try_each_pair(|first, _| Break(first));
}

// fails: E0499
fn a_row_held_across_emit(cx: &mut Context<Game>, id: Entity) {
    let row = cx.pools.writers().get_mut(id);
    #[cfg(not(feature = "wrong"))]
    cx.commands.send(());
    #[cfg(feature = "wrong")]
    cx.emit(());
    drop(row);
}

// fails: E0499
fn a_written_resource_held_across_emit(cx: &mut Context<Game>) {
    let score = &mut cx.res.score.0;
    #[cfg(not(feature = "wrong"))]
    cx.commands.send(());
    #[cfg(feature = "wrong")]
    cx.emit(());
    *score += 1;
}

// fails: E0502
fn a_read_resource_held_across_emit(cx: &mut Context<Viewer>) {
    let score: &Score = &cx.res.score;
    #[cfg(not(feature = "wrong"))]
    cx.commands.send(());
    #[cfg(feature = "wrong")]
    cx.emit(());
    both(score, ());
}

// fails: E0507
fn a_resource_moved_out(cx: &mut Context<Viewer>) {
    #[cfg(not(feature = "wrong"))]
    let score = cx.res.score.0;
    #[cfg(feature = "wrong")]
    let score = cx.res.score;
    cx.emit(());
}

// fails: E0499
fn an_optional_resource_held_across_emit(cx: &mut Context<Game>) {
    let bonus = cx.res.bonus.as_deref_mut();
    #[cfg(not(feature = "wrong"))]
    cx.commands.send(());
    #[cfg(feature = "wrong")]
    cx.emit(());
    drop(bonus);
}

// fails: E0596
fn an_optional_resource_taken_out(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    let bonus = cx.res.bonus.is_some();
    #[cfg(feature = "wrong")]
    let bonus = cx.res.bonus.take();
    cx.emit(());
    drop(bonus);
}

// fails: E0596
fn writing_a_resource_declared_as_shared(game: &mut Context<Game>, viewer: &mut Context<Viewer>) {
    #[cfg(not(feature = "wrong"))]
    let score: &mut Score = &mut game.res.score;
    #[cfg(feature = "wrong")]
    let score: &mut Score = &mut viewer.res.score;
}

// fails: lifetime
fn swapping_the_pools_of_two_callbacks(one: &mut Context<Game>, other: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    both(&mut one.pools, &mut other.pools);
    #[cfg(feature = "wrong")]
    std::mem::swap(&mut one.pools, &mut other.pools);
}

// fails: lifetime
fn swapping_the_resources_of_two_callbacks(one: &mut Context<Game>, other: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    std::mem::swap(&mut *one.res.score, &mut *other.res.score);
    #[cfg(feature = "wrong")]
    std::mem::swap(&mut one.res.score, &mut other.res.score);
}

// fails: E0308
fn describing_a_type_with_the_functions_of_its_subtype() {
    use ecs_core::__private::{CopyProbe, Description, IsClone, IsCopy, TraitProbe};

    #[derive(Component, Clone, Copy)]
    #[component(name = "Call")]
    struct Call<F: Send + Sync + 'static>(F);
    type General = Call<for<'a> fn(&'a u8)>;
    #[cfg(not(feature = "wrong"))]
    type Described = General;
    #[cfg(feature = "wrong")]
    type Described = Call<fn(&'static u8)>;

    Description::<Described>::new().in_pages(CopyProbe::<General>::NEW.bitwise(), true);
    Description::<Described>::new().cloned_by(TraitProbe::<General>::NEW.cloner());
}
