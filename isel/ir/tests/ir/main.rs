mod building;
mod graphs;
