export { poll } from "./poll";
