//! Why lines were lost, and what took their place.

pub mod causes;
pub mod excerpt;
