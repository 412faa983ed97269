use atlasmith::{Packer, Pivot, Rule};

fn main() -> Result<(), atlasmith::Error> {
    // With the pivot at their feet, things stand on the ground whatever their size and trim.
    let feet = Pivot::Fraction(0.5, 1.0);
    Packer::new("sprites")
        .input("../../assets-example")
        .exclude("effects")
        .rule(Rule::new("{hero,items,props}/**").pivot(feet))
        .rule(Rule::new("hero/run_*").fps(14.0))
        .rule(Rule::new("items/coin_*").fps(10.0))
        .run_in_build_script()?;
    Ok(())
}
